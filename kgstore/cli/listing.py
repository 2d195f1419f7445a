"""`list` and `stats`."""

from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING, Annotated

import typer

from kgstore.cli.options import ViewOptions
from kgstore.cli.terminal import counted, day_range, say, say_json, shortened

if TYPE_CHECKING:
    from kgstore.model import Listing

_CONVERSATIONS, _NAMES = 25, 5


def list_conversations(
    options: ViewOptions,
    text: Annotated[
        str, typer.Argument(help="Only those with this in their id or title.", show_default=False)
    ] = "",
    everything: Annotated[
        bool, typer.Option("--all", help="Every conversation, speaker and reader, as --json gives.")
    ] = False,
) -> None:
    """List the conversations, and who may read them.

    Example: kgstore list general --all
    """
    from kgstore.language.terms import fold

    wanted = fold(text).removeprefix("#")
    with options.open_view() as view:
        listings = [
            listing
            for listing in view.conversations()
            if wanted in fold(f"{listing.id} {listing.title or ''}")
        ]
    if options.as_json:
        say_json({"conversations": listings})
        return
    latest = sorted(listings, key=lambda listing: -listing.last_at.timestamp() if listing.last_at else inf)
    shown = listings if everything else sorted(latest[:_CONVERSATIONS], key=lambda listing: listing.id)
    for listing in shown:
        _print_listing(listing, None if everything else _NAMES)
    if not listings:
        say("No conversations.")
    elif len(listings) > _CONVERSATIONS and not everything:
        hint = f"The latest {_CONVERSATIONS} of {len(listings):,}. Name part of a title, or pass --all."
        say()
        say((hint, "dim"))


def _print_listing(listing: "Listing", max_names: int | None) -> None:
    days = day_range(listing.first_at, listing.last_at)
    say((listing.id, "bold"), f"  {shortened(listing.title, 80)}" if listing.title else "")
    say(", ".join(filter(None, [counted(listing.turns, "turn"), days])), indent=2)
    say(("speakers: ", "dim"), _name_list(listing.speakers, max_names), indent=2)
    if listing.readers is not None:
        # "everyone" comes first, so that it is never hidden behind "and 3 more".
        widest_first = sorted(listing.readers, key=lambda reader: reader != "everyone")
        say(("readers: ", "dim"), _name_list(widest_first, max_names) or "the owner alone", indent=2)


def _name_list(names: Sequence[str], limit: int | None) -> str:
    if limit is None:
        return ", ".join(names)
    more = f" and {len(names) - limit:,} more" * (len(names) > limit)
    return ", ".join(shortened(name, 60) for name in names[:limit]) + more


def stats(options: ViewOptions) -> None:
    """Count conversations, turns and assertions.

    Example: kgstore stats --json
    """
    with options.open_view() as view:
        counts = view.stats()
    options.print_result(
        counts, ", ".join(counted(number, noun.removesuffix("s")) for noun, number in counts)
    )
