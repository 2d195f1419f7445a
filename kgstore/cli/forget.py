"""`forget`."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kgstore.cli.options import JsonOption, SpaceOption, open_store
from kgstore.cli.terminal import counted, say, say_json, shortened, tell
from kgstore.errors import InputError

if TYPE_CHECKING:
    from kgstore.model import Forgetting


def forget(
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="A conversation.")] = None,
    turn: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this turn of the conversation.")
    ] = None,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="Every turn of a speaker.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole space.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    space: SpaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove turns, and all that came of them.

    Shows what will go, and asks. Later ingests skip what was forgotten.

    Example: kgstore forget --conversation standup --turn 7
    """
    if [conversation is not None, speaker is not None, everything].count(True) != 1 or (
        turn and not conversation
    ):
        raise typer.BadParameter("Give one of --conversation ID [--turn ID], --speaker NAME and --all.")
    with open_store(space) as store:
        run = partial(
            store.forget, conversation=conversation, turn=turn, speaker=speaker, everything=everything
        )
        if not yes:
            for line in _described("This will forget", run(dry_run=True)):
                tell(line)
            if not sys.stdin.isatty():
                raise InputError("Nothing was forgotten: there is no terminal to ask on. Pass --yes.")
            typer.confirm("It cannot be undone. Go on?", abort=True, err=True)
        gone = run()
    if as_json:
        say_json(gone)
        return
    for line in _described("Forgot", gone):
        say(line)


def _described(verb: str, going: "Forgetting") -> Iterator[str]:
    yield f"{verb} {counted(going.turns, 'turn')}, and all that was derived."
    if going.conversations:
        yield f"  whole, with their grants: {shortened(', '.join(going.conversations), 500)}"
    if going.touched:
        yield f"  from: {shortened(', '.join(going.touched), 500)}"
    if going.aliases:
        yield f"  and the aliases of names that go: {going.aliases}"
    for kind, edges in going.attached.items():
        yield f"  and {counted(edges, f'{kind} edge')} that someone attached to them"
