"""`redact`: masks secrets, or given words, in the turns that are already stored."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kgstore.graph.write.records import Marker
from kgstore.graph.write.repair import damaged, repair
from kgstore.graph.write.space import Space
from kgstore.ingest.destination import Destination
from kgstore.ingest.masking import Masker, redaction_hashes
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.rewrite import rewrite
from kgstore.model import Redaction

_AT_ONCE = 5_000
"""Turns that are read in one query, where their conversations are short."""


class Preview(NamedTuple):
    redaction: Redaction
    conversations: list[str]
    """The keys of those that change."""
    damaged: list[str]
    """The keys of those to repair first, since what deleted nodes have left may hold the words."""


def masker_for(space: Space, cache_folder: Path, text: str | None) -> Masker:
    """One that masks secrets or, given a `text`, only that and the words that were redacted before."""
    stored = frozenset().union(*(marker.hashes for marker in space.markers([space.keys.redactions()])))
    masker = Masker(cache_folder, stored)
    if text is None:
        return masker
    # Where part of the text is a secret or was redacted before, the stored turns have that part masked.
    hashes = redaction_hashes(text) | redaction_hashes(masker.title(text) or text)
    return Masker(cache_folder, stored | hashes, masks_secrets=False)


def preview(space: Space, masker: Masker) -> Preview:
    """What would be masked."""
    masker, turns, changed = replace(masker), 0, []
    for titles in _batches(space):
        for key, stored in space.turns_of(titles).items():
            masked = sum(masker.turn(each.turn) is not each.turn for each in stored)
            if masker.title(titles[key]) != titles[key] or masked:
                turns += masked
                changed.append(key)
    return Preview(
        Redaction(turns=turns, secrets=dict(sorted(masker.counts.items()))), changed, damaged(space)
    )


def redact(destination: Destination, pipeline: Pipeline, masker: Masker, seen: Preview) -> None:
    if seen.damaged:
        repair(destination.space, seen.damaged)
    rewrite(
        destination.space,
        destination,
        pipeline,
        seen.conversations,
        lambda conversation, turns: (masker.title(conversation.title), masker.turns(turns)),
    )
    note_redaction(destination.space)


def note_redaction(space: Space) -> None:
    """A new marker is what tells other machines to drop their index files."""
    space.mark([Marker(space.keys.key("redaction", uuid.uuid4().hex))])


def _batches(space: Space) -> Iterator[dict[str, str | None]]:
    """The conversations' titles, by key."""
    titles: dict[str, str | None] = {}
    size = 0
    for conversation in space.all_conversations():
        titles[conversation.key] = conversation.title
        if (size := size + conversation.speakers.total()) >= _AT_ONCE:
            yield titles
            titles, size = {}, 0
    yield titles
