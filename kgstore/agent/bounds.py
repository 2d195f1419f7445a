"""Shortens a reply to a number of bytes of JSON. What comes first in a reply matters most, and is kept."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from kgstore.agent.replies import Context, Conversations, Transcript
from kgstore.model import MAX_NAME, Evidence, Listing, Source, Value, WholeTurn
from kgstore.recall.citations import sources_in, with_sources
from kgstore.recall.quotation import quotation

Reply = TypeVar("Reply", bound=BaseModel)
Cited = TypeVar("Cited", bound=Source)

_EXCERPT_CHARACTERS = 200
"""The length to which a turn is cut if it is only cited in support of something else."""
_LISTED_NAMES = 10
_SHORTENED = "This reply was shortened to fit. Narrow the request, or read a turn, for more."


def fit_reply(reply: Reply, max_bytes: int, about: str = "") -> Reply:
    """Cuts supporting turns to excerpts `about` the question, then truncates the lists, then the texts."""
    if _size(reply) <= max_bytes:
        return reply
    supporting = {source for source in sources_in(reply) if not isinstance(source, Evidence)}
    excerpts = {source: _excerpt(source, about) for source in supporting}
    reply = with_sources(
        _marked_as_shortened(reply),
        lambda source: _without_large_metadata(excerpts.get(source, source), max_bytes),
    )
    half = max_bytes // 2  # No text gets more, so that a long answer leaves room for its sources.
    items = _largest_fit(max_bytes, max_bytes // 50, partial(_truncated, reply, characters=half))
    characters = half if items else _largest_fit(max_bytes, half, partial(_truncated, reply, 1))
    return cast(Reply, _truncated(reply, items or 1, characters))


def fit_transcript(turns: Sequence[WholeTurn], max_bytes: int, *, has_more: bool, offset: int) -> Transcript:
    """As many of `turns` as fit, or else a piece of the first. The reply says where to go on from."""

    def page(count: int) -> Transcript:
        after = turns[count - 1].id if count < len(turns) or has_more else None
        return Transcript(turns=tuple(turns[:count]), after=after)

    def piece(length: int) -> Transcript:
        turn, end = _without_large_metadata(turns[0], max_bytes), offset + length
        part = turn.model_copy(update={"text": turn.text[offset:end], "excerpt": True})
        return page(1).model_copy(update={"turns": (part,), "offset": end if end < len(turn.text) else None})

    if not turns:
        return Transcript(turns=())
    if not offset and (count := _largest_fit(max_bytes, len(turns), page)):
        return page(count)
    return piece(max(_largest_fit(max_bytes, max_bytes, piece), _EXCERPT_CHARACTERS))


def fit_listings(listings: Sequence[Listing], max_bytes: int, *, has_more: bool) -> Conversations:
    """As many of `listings` as fit, with only their first names if that makes room for more."""

    def page(listings: Sequence[Listing], note: str | None, count: int) -> Conversations:
        after = listings[count - 1].id if count < len(listings) or has_more else None
        return Conversations(conversations=tuple(listings[:count]), after=after, note=note)

    if _size(whole := page(listings, None, len(listings))) <= max_bytes:
        return whole
    brief = [_truncated(listing, _LISTED_NAMES, MAX_NAME) for listing in listings]
    note = f"Only the first {_LISTED_NAMES} names of each are given." if brief != list(listings) else None
    return page(brief, note, _largest_fit(max_bytes, len(brief), partial(page, brief, note)) or 1)


def fit_context(block: Callable[[int], str], characters: int, max_bytes: int) -> Context:
    """Asks for shorter blocks until one fits. Cutting a block would lose its closing tag."""
    reply = Context(context=block(characters))
    while (size := _size(reply)) > max_bytes:
        reply = Context(context=block(len(reply.context) * max_bytes // size), note=_SHORTENED)
    return reply


def _largest_fit(max_bytes: int, limit: int, make: Callable[[int], BaseModel]) -> int:
    """The largest number up to `limit` for which the reply that `make` returns fits, or 0."""
    return bisect(range(1, limit + 1), max_bytes, key=lambda number: _size(make(number)))


def _size(reply: BaseModel) -> int:
    return len(reply.model_dump_json().encode())


def _marked_as_shortened(reply: Reply) -> Reply:
    fields = type(reply).model_fields
    if "note" in fields:
        return reply.model_copy(update={"note": " ".join(filter(None, [_SHORTENED, vars(reply)["note"]]))})
    return reply.model_copy(update={"complete": False}) if "complete" in fields else reply


def _excerpt(source: Source, about: str) -> Source:
    if len(source.text) <= _EXCERPT_CHARACTERS:
        return source
    text = quotation(source.text, _EXCERPT_CHARACTERS, about)
    return source.model_copy(update={"text": text, "excerpt": True})


def _without_large_metadata(source: Cited, max_bytes: int) -> Cited:
    is_large = len(str(source.metadata).encode()) > max_bytes // 10
    return source.model_copy(update={"metadata": None}) if is_large else source


def _truncated(part: Any, items: int, characters: int) -> Any:
    """Limits every list to `items` and every text to `characters`. A value keeps its latest source."""
    if isinstance(part, Source):  # Only the text is cut, because `read` needs the ids whole.
        if isinstance(part, Evidence) and part.reply:
            part = part.model_copy(update={"reply": _truncated(part.reply, items, characters)})
        text = _cut(part.text, characters)
        return part if text == part.text else part.model_copy(update={"text": text, "excerpt": True})
    if isinstance(part, BaseModel):
        fields = {name: _truncated(value, items, characters) for name, value in part}
        if isinstance(part, Value):
            fields["sources"] = _truncated(part.sources[-1:], items, characters)
        return part.model_copy(update=fields)
    if isinstance(part, tuple):
        return tuple(_truncated(item, items, characters) for item in part[:items])
    # Short strings may be names or ids, so they stay whole however little room there is.
    return _cut(part, max(characters, _EXCERPT_CHARACTERS)) if isinstance(part, str) else part


def _cut(text: str, length: int) -> str:
    """Cuts at the end of a line, if there is one."""
    return text if len(text) <= length else (text[:length].rpartition("\n")[0] or text[:length]) + "…"
