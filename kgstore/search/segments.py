"""The segments of a space, which its views share. They hold only what some view has fetched.

New blocks make a new segment, and small segments are merged. So a change costs about its own size, and a
question goes through a few segments, however many conversations there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count, repeat
from pathlib import Path

import numpy as np

from kgstore.graph.read.blocks import Block, Contents, contents
from kgstore.graph.read.catalog import CatalogEntry
from kgstore.graph.read.view import ViewReads
from kgstore.graph.sketches import PASSAGE
from kgstore.search.disk import Files
from kgstore.search.index import Blocks
from kgstore.search.segment import Piece, Segment

SAVED = 8_000
"""Passages, from which a segment is kept in files."""
_FULL = 120_000
"""Passages, from which a segment grows no more. That bounds the memory that it takes to build one."""
_SMALL, _RATIO = 400, 4
"""A segment is merged into a new one if it has no more passages than this, or than so many times the new."""
_FETCHED = 10_000
"""Turns in one query."""
_ROW_BYTES, _CONVERSATION_BYTES = 500, 1_000


def bytes_of(segment: Segment, *, is_saved: bool) -> int:
    """Roughly, in memory. One that is saved counts for the file that it keeps open."""
    return _ROW_BYTES * (SAVED if is_saved else len(segment.passages))


class Segments:
    """For one thread at a time."""

    def __init__(self, files: Files) -> None:
        self._files, self._has_loaded = files, False
        self.segments: dict[Segment, Path | None] = {}
        """Each with its files, if it is saved."""
        self.contents: dict[str, Contents] = {}
        self._blocks: dict[str, tuple[Segment, int]] = {}
        """By digest: those that are in the `contents`."""
        self._outdated: defaultdict[Segment, int] = defaultdict(int)
        """How many passages of each are in other blocks."""

    @property
    def bytes(self) -> int:
        """Roughly, in memory."""
        held = sum(bytes_of(segment, is_saved=path is not None) for segment, path in self.segments.items())
        return held + _CONVERSATION_BYTES * len(self.contents)

    def blocks(self, conversation: Contents) -> Blocks:
        return list(map(self._blocks.__getitem__, conversation.digests))

    def update(self, reads: ViewReads, conversations: Mapping[str, CatalogEntry | None]) -> None:
        """Brings these conversations of the view up to date. One that has just gone loses its contents."""
        wanted = self._stale(conversations)
        if (
            not self._has_loaded
            and sum(wanted.values()) + sum(len(each.passages) for each in self.segments) >= SAVED
        ):
            self._load()
            wanted = self._stale(conversations)
        arriving: dict[str, Block] = {}
        read: dict[str, Contents | None] = {}
        for page in _pages(wanted):
            while page:
                page = self._fetch(reads.within(page), read, arriving)
                if sum(len(each.sketch.passages) for each in arriving.values()) >= _FULL * PASSAGE.itemsize:
                    self._take(read, arriving)
        self._take(read, arriving)

    def _stale(self, conversations: Mapping[str, CatalogEntry | None]) -> dict[str, int]:
        """With their numbers of turns."""
        return {
            key: listed.turns
            for key, listed in conversations.items()
            if listed and not ((its := self.contents.get(key)) and its.revision == listed.revision)
        }

    def _fetch(
        self, reads: ViewReads, read: dict[str, Contents | None], arriving: dict[str, Block]
    ) -> list[str]:
        """Adds to what has been `read` and is `arriving`. Returns the conversations that have more blocks."""
        known = (its for key in reads.conversations for its in (self.contents.get(key), read.get(key)) if its)
        held = {each for its in known for each in its.digests if each in self._blocks or each in arriving}
        read.update(dict.fromkeys(reads.conversations))
        unfinished = []
        for key, its, blocks in contents(reads, held):
            arriving.update((block.digest, block) for block in blocks)
            if len(digests := [each for each in its.digests if each in held or each in arriving]) < len(
                its.digests
            ):
                its = its._replace(revision=None, digests=digests)
                unfinished.append(key)
            read[key] = its
        return unfinished

    def _take(self, read: dict[str, Contents | None], arriving: dict[str, Block]) -> None:
        """Empties both."""
        new: defaultdict[str, list[Block]] = defaultdict(list)
        gone: set[str] = set()
        for key, its in read.items():
            digests = its.digests if its else ()
            gone.update(set(self.contents[key].digests).difference(digests) if key in self.contents else ())
            for block in (arriving[each] for each in digests if each not in self._blocks):
                new[block.embedder].append(block)
        pieces = {embedder: Piece.of(blocks) for embedder, blocks in new.items()}
        new.clear()
        arriving.clear()
        try:
            for digest in gone:
                segment, number = self._blocks.pop(digest)
                self._outdated[segment] += segment.sizes[number]
            for key, its in read.items():
                if its:
                    self.contents[key] = its
                else:
                    self.contents.pop(key, None)
            for embedder, piece in pieces.items():
                self._add(embedder, [piece], int(piece.passages.sizes.sum()))
            while worn := [each for each, rows in self._outdated.items() if 2 * rows > len(each.passages)]:
                self._add(worn[0].embedder, [], self._rows(worn[0]), worn[0])
        except BaseException:  # Such as Ctrl-C, after which it would hold half a change.
            self._clear()
            raise
        read.clear()

    def _add(self, embedder: str, pieces: list[Piece], rows: int, *replaced: Segment) -> None:
        """Makes a segment of the pieces, of what is current in those `replaced`, and of any small ones."""
        merged = list(replaced)
        for segment in sorted(self.segments, key=self._rows):
            its = self._rows(segment)
            is_small = its <= max(_SMALL, _RATIO * rows) and its + rows <= _FULL
            if is_small and segment.embedder == embedder and segment not in replaced:
                merged.append(segment)
                rows += its
        for each in merged:
            current = [
                self._blocks.get(digest) == (each, number) for number, digest in enumerate(each.digests)
            ]
            pieces.append(each.keeping(np.array(current)))
        if rows:
            segment, path = Segment.of(embedder, pieces), None
            if rows >= SAVED:
                its_contents = {key: self.contents[key] for key in segment.conversations}
                path, segment = self._files.save(segment, its_contents) or (None, segment)
            self._adopt(segment, path)
        for each in merged:
            self._outdated.pop(each, None)
            if path := self.segments.pop(each):
                self._files.remove(path)

    def _adopt(self, segment: Segment, path: Path | None) -> None:
        self.segments[segment] = path
        self._blocks.update(zip(segment.digests, zip(repeat(segment), count()), strict=False))

    def _rows(self, segment: Segment) -> int:
        return len(segment.passages) - self._outdated.get(segment, 0)

    def _load(self) -> None:
        """Takes in what other processes have saved. Where several have a block, the largest is used."""
        self._has_loaded, saved = True, list(self._files.segments())
        self.contents = {key: its for _, _, found in saved for key, its in found.items()} | self.contents
        held = [*self.segments.items(), *((segment, path) for path, segment, _ in saved)]
        for segment, path in sorted(held, key=lambda pair: len(pair[0].passages)):
            self._adopt(segment, path)
        blocks, self._blocks = self._blocks, {}
        self._outdated.update({segment: len(segment.passages) for segment in self.segments})
        for key, its in self.contents.items():
            for digest in its.digests:
                if place := blocks.get(digest):
                    self._blocks[digest] = place
                    self._outdated[place[0]] -= place[0].sizes[place[1]]
                else:
                    digests = [each for each in its.digests if each in blocks]
                    self.contents[key] = its._replace(revision=None, digests=digests)

    def _clear(self) -> None:
        self.segments, self.contents, self._blocks, self._has_loaded = {}, {}, {}, False
        self._outdated.clear()


def _pages(turns: dict[str, int]) -> Iterator[list[str]]:
    page: list[str] = []
    size = 0
    for key in sorted(turns):
        page.append(key)
        if (size := size + turns[key]) >= _FETCHED:
            yield page
            page, size = [], 0
    yield page
