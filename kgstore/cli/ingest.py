"""`ingest` and `reindex`."""

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgstore.cli.forget import by_kind, purge_and_report
from kgstore.cli.options import JsonOption, MeOption, SpaceOption, VerboseOption, open_store
from kgstore.cli.terminal import counted, say, say_json, shortened, tell
from kgstore.errors import IngestError, IngestInterrupt

if TYPE_CHECKING:
    from kgstore.formats import ParsedConversation, ReadOptions
    from kgstore.ingest.inputs import Input
    from kgstore.ingest.masking import Masker
    from kgstore.model import IngestSummary

_PREVIEWED, _NAMED = 20, 10
_WITHHELD = {
    "private": "--reader passed over {}, which the export marks as private. Use --members, or grant by hand.",
    "revoked by hand": "--reader passed over {}, revoked by hand. `kgstore grant` undoes that.",
    "no list of members": "--members granted nothing on {}: the export lists no members.",
}


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


def _format(name: str) -> str:
    from kgstore.formats import FORMATS

    if name.lower() not in FORMATS:
        raise typer.BadParameter(f"Choose one of {', '.join(FORMATS)}.")
    return name.lower()


def ingest(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, zips, or - for standard input.")
    ],
    readers: Annotated[
        list[str] | None,
        typer.Option("--reader", metavar="READER", help="Grant it to this reader. Repeatable."),
    ] = None,
    members: Annotated[
        bool, typer.Option("--members", help="Grant each conversation to its members.")
    ] = False,
    me: MeOption = None,
    format: Annotated[
        str | None,
        typer.Option(parser=_format, metavar="NAME", help="The format, if the content does not tell."),
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Store it under this id.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read 03/04/24.")] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The zone of times that name none, such as Europe/Oslo."),
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(
            metavar="DAY", help="When a transcript, captions or a log began, such as 2024-03-14T10:00."
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The text's encoding, such as cp1251.")
    ] = None,
    include_forgotten: Annotated[
        bool, typer.Option("--include-forgotten", help="Take in what was forgotten, too.")
    ] = False,
    keep_secrets: Annotated[
        bool, typer.Option("--keep-secrets", help="Do not mask keys, tokens and passwords.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Load a backup, with its grants, aliases and forget markers.")
    ] = False,
    dask: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Parse and embed on this Dask cluster. Its workers get the turns."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what is there, and store nothing.")
    ] = False,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Store conversations from exports and transcripts.

    Ingesting twice equals ingesting once. A newer export adds its new turns and edits.

    Example: kgstore ingest slack-export.zip --members
    """
    inputs: list[Input] = [sys.stdin.buffer if path == "-" else path for path in paths]
    order: Any = date_order and date_order.value
    others = (
        readers,
        members,
        me,
        format,
        conversation,
        date_order,
        encoding,
        timezone,
        date,
        include_forgotten,
    )
    if restore and (len(paths) > 1 or any(others)):
        raise typer.BadParameter("--restore takes one file, which says for itself how it is to be read.")
    if dry_run:
        from kgstore.ingest.inputs import read_options
        from kgstore.ingest.masking import Masker
        from kgstore.settings import Settings

        settings = Settings()
        options = read_options(format, me or settings.me, order, encoding, timezone, date)
        masker = Masker(settings.cache, masks_secrets=not (keep_secrets or restore))
        _preview(inputs, options, conversation, masker, as_json)
        return
    try:
        with _executor(dask) as executor, open_store(space) as store:
            if restore:
                summary = store.restore(sys.stdin.buffer if paths == ["-"] else paths[0], executor=executor)
            else:
                summary = store.ingest(
                    *inputs,
                    readers=readers or (),
                    members=members,
                    me=me,
                    format=format,
                    conversation=conversation,
                    date_order=order,
                    encoding=encoding,
                    timezone=timezone,
                    date=date,
                    include_forgotten=include_forgotten,
                    keep_secrets=keep_secrets,
                    executor=executor,
                )
    except IngestInterrupt as interrupt:
        tell(f"Stopped with {counted(interrupt.summary.turns, 'turn')} stored. Run it again for the rest.")
        raise typer.Exit(130) from None
    except IngestError as error:
        summary = error.summary
    if not as_json and (summary.conversations or not summary.failures):
        print_summary(summary)
    purge_and_report(summary, as_json)
    _fail_on(summary.failures)


def _executor(dask: str | None) -> AbstractContextManager[Executor | None]:
    if dask is None:
        return nullcontext()
    from kgstore.ingest.cluster import dask_executor

    return dask_executor(dask)


def print_summary(summary: "IngestSummary") -> None:
    unchanged = f" ({summary.unchanged:,} already there)" if summary.unchanged else ""
    say(
        f"Stored {counted(summary.turns, 'turn')}{unchanged} "
        f"of {counted(summary.conversations, 'conversation')}, "
        f"and {counted(summary.assertions, 'new assertion')}."
    )
    _print_masked(summary.secrets)
    _print_skipped(summary.skipped, summary.passed_over)
    for reason, number in summary.withheld.items():
        say(_WITHHELD[reason].format(counted(number, "conversation")))


def _preview(
    inputs: "list[Input]",
    options: "ReadOptions",
    conversation_id: str | None,
    masker: "Masker",
    as_json: bool,
) -> None:
    from kgstore.ingest.inputs import Remarks, found_in

    remarks = Remarks()
    formats: Counter[str] = Counter()
    turns = 0
    # Each outline is printed as it comes, since a mailbox has too many to hold.
    print('{"found": [' * as_json, end="")
    for found in (each for given in inputs for each in found_in(given, options, conversation_id, remarks)):
        outline = _outline(found, masker)
        if as_json:
            print(", " * bool(formats) + json.dumps(outline), end="")
        elif formats.total() < _PREVIEWED:
            _print_outline(outline)
        formats[found.format] += 1
        turns += len(found.conversation.turns)
    if as_json:
        counts = {
            "conversations": formats.total(),
            "turns": turns,
            "skipped": dict(sorted(remarks.skipped.items())),
            "secrets": dict(sorted(masker.counts.items())),
        }
        rest = {
            **counts,
            "formats": formats,
            "passed_over": remarks.passed_over,
            "failures": remarks.failures,
        }
        print(f"], {json.dumps(rest).removeprefix('{')}", flush=True)
    elif formats:
        shown = f" The first {_PREVIEWED} are shown." if formats.total() > _PREVIEWED else ""
        say(
            f"Found {counted(turns, 'turn')} in {counted(formats.total(), 'conversation')}.{shown} "
            "Nothing was stored."
        )
        _print_masked(masker.counts)
        _print_skipped(remarks.skipped, remarks.passed_over)
    _fail_on(remarks.failures)


def _outline(found: "ParsedConversation", masker: "Masker") -> dict[str, Any]:
    conversation = found.conversation
    masked = list(map(masker.turn, conversation.turns))
    times = [turn.at for turn in conversation.turns if turn.at]
    return {
        "format": found.format,
        "id": conversation.id,
        "title": masker.title(conversation.title),
        "private": conversation.private,
        "turns": len(conversation.turns),
        "speakers": list(dict.fromkeys(turn.speaker for turn in conversation.turns)),
        "first_at": min(times).isoformat() if times else None,
        "last_at": max(times).isoformat() if times else None,
        "first_turns": [{"speaker": turn.speaker, "text": shortened(turn.text, 100)} for turn in masked[:3]],
    }


def _print_outline(outline: dict[str, Any]) -> None:
    days = " to ".join(
        dict.fromkeys(moment[:10] for moment in (outline["first_at"], outline["last_at"]) if moment)
    )
    facts = [outline["format"], counted(outline["turns"], "turn"), days, "private" * outline["private"]]
    say((outline["title"] or outline["id"] or "Untitled", "bold"), f" ({', '.join(filter(None, facts))})")
    say(("speakers: ", "dim"), shortened(", ".join(outline["speakers"]), 200), indent=2)
    for turn in outline["first_turns"]:
        say((f"{turn['speaker']}: ", "green"), turn["text"], indent=2)
    say()


def _print_masked(secrets: Mapping[str, int]) -> None:
    if secrets:
        say(f"Masked: {by_kind(secrets)}.")


def _print_skipped(skipped: Mapping[str, int], passed_over: Sequence[str]) -> None:
    if skipped:
        say(
            "Skipped: "
            + ", ".join(f"{reason} ({number:,})" for reason, number in sorted(skipped.items()))
            + "."
        )
    if passed_over:
        say(f"Passed over {counted(len(passed_over), 'file')} in no known format. Name one to be told why:")
        for name in passed_over[:_NAMED]:
            say(name, indent=2)
        if more := passed_over[_NAMED:]:
            say(f"and {len(more):,} more, which --json lists", indent=2)


def _fail_on(failures: Sequence[str]) -> None:
    for failure in failures:
        tell(failure)
    if failures:
        raise typer.Exit(1)


def reindex(space: SpaceOption = None, as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Bring stored turns up to date with the extractor and the model.

    It also repairs what deleting nodes in Neo4j Browser has left.

    Example: KGSTORE_EMBEDDING_MODEL=./my-model kgstore reindex
    """
    with open_store(space) as store:
        turns = store.reindex()
    if as_json:
        say_json({"turns": turns})
    else:
        say(f"Derived {counted(turns, 'turn')} again." if turns else "Every turn is up to date.")
