"""Lists a view's conversations: chosen by name and by the view's filter, sorted, and a page at a time."""

from math import inf
from typing import get_args

from kgstore import advice
from kgstore.errors import InputError, NotFoundError
from kgstore.graph.read.conversations import listings
from kgstore.graph.read.view import ViewReads
from kgstore.language.terms import fold
from kgstore.model import Listing, ListingSort


def conversations(
    reads: ViewReads,
    text: str = "",
    sort: ListingSort = "id",
    after: str | None = None,
    limit: int | None = None,
) -> list[Listing]:
    """Those with `text` in their id or title and a turn that the filter admits. Each is described whole."""
    if sort not in get_args(ListingSort):
        raise InputError(f'There is no sort "{sort}". Choose one of {", ".join(get_args(ListingSort))}.')
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}. It must be at least 1.")
    if not reads.filter.admits_all:
        reads = reads.within(reads.load_index().totals.conversations)
    wanted = fold(text).removeprefix("#")
    found = [listing for listing in listings(reads) if wanted in fold(f"{listing.id} {listing.title or ''}")]
    if sort == "newest":
        found.sort(key=lambda listing: -listing.last_at.timestamp() if listing.last_at else inf)
    elif sort == "oldest":
        found.sort(key=lambda listing: listing.first_at.timestamp() if listing.first_at else inf)
    ids = [None, *(listing.id for listing in found)]
    if after not in ids:
        raise NotFoundError(f'There is no conversation "{after}" in this list. {advice.LIST_CONVERSATIONS}')
    return found[ids.index(after) :][:limit]
