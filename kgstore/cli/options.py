"""The options that commands share, and the store and view that they stand for."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from kgstore.cli.terminal import Bars
from kgstore.errors import InputError, SetupError

if TYPE_CHECKING:
    from kgstore.recall.filters import Filters
    from kgstore.store import Store
    from kgstore.view import View

SpaceOption = Annotated[
    str | None,
    typer.Option("--space", metavar="NAME", help="The space. [default: KGSTORE_SPACE, else default]"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ReadersOption = Annotated[
    list[str] | None,
    typer.Option("--as", metavar="READER", help="Read only what this reader may. Repeat for their groups."),
]
MeOption = Annotated[
    str | None,
    typer.Option(
        "--me", metavar="NAME", help="Who you are in the conversations. [default: KGSTORE_ME, else me]"
    ),
]


MaxTokensOption = Annotated[
    int, typer.Option(min=500, metavar="N", help="About so many of a model's tokens in a reply over MCP.")
]


def _day(text: str, *, first: bool = False) -> date:
    """The last day of the period that `text` names, or else its `first`."""
    from kgstore.recall.filters import days_of, first_day

    try:
        return first_day(text) if first else days_of(text).end
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


ConversationsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--conversation", metavar="ID", help="Use only this conversation, by id or title. Repeatable."
    ),
]
SpeakersOption = Annotated[
    list[str] | None, typer.Option("--speaker", metavar="NAME", help="Use only what they said. Repeatable.")
]
SinceOption = Annotated[
    date | None,
    typer.Option(
        parser=partial(_day, first=True), metavar="DATE", help="The first day, month or year to use."
    ),
]
UntilOption = Annotated[
    date | None,
    typer.Option(parser=_day, metavar="DATE", help="The last day, month or year to use."),
]
AtOption = Annotated[
    date | None,
    typer.Option(parser=_day, metavar="DATE", help="Use only what had been said by then."),
]


def filters(
    conversations: list[str] | None, speakers: list[str] | None, since: date | None, until: date | None
) -> "Filters":
    return {"conversations": conversations, "speakers": speakers, "since": since, "until": until}


def _log_verbosely(wanted: bool) -> None:
    # Ours alone: the libraries' records would quote parameters, which hold users' text.
    if wanted:
        logging.getLogger("kgstore").setLevel(logging.DEBUG)


VerboseOption = Annotated[
    bool, typer.Option("--verbose", callback=_log_verbosely, help="Log queries, stages and their times.")
]


def group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise SetupError(
            f'The extra "{extra}" is not installed. In kgstore\'s folder, run: pip install ".[{extra}]"'
        )


def open_store(space: str | None) -> "Store":
    from kgstore.store import Store

    return Store.open(space, progress=Bars())


@contextmanager
def open_view(space: str | None, readers: list[str] | None) -> Iterator["View"]:
    """With no `--as`, whoever runs the command holds the database's password, and is the owner."""
    with open_store(space) as store:
        yield store.view(*readers) if readers else store.owner_view()
