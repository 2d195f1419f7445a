"""The segments of a space, which its views share. They hold only the blocks that some view has fetched.

New blocks make a new segment, and small segments are merged. So a change costs about its own size, and a
question searches a few segments, however many conversations there are.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count, repeat
from pathlib import Path

import numpy as np

from kgstore.batching import batches
from kgstore.index.blocks import Block, Fetch, Manifest
from kgstore.index.catalog import CatalogEntry
from kgstore.index.files import IndexFiles
from kgstore.index.records import count_passages
from kgstore.index.segment import RawSegment, Segment

MIN_SAVED = 8_000
"""A segment with this many passages is saved to a file."""
_MAX_MERGED = 120_000
"""Merging makes no segment with more passages than this, which bounds the memory needed to build one."""
_SMALL, _MERGE_RATIO = 400, 4
"""A new segment absorbs any that has at most `_SMALL` passages, or at most `_MERGE_RATIO` times its own."""
_TURNS_PER_FETCH = 10_000
_PASSAGE_BYTES, _CONVERSATION_BYTES = 500, 1_000


def segment_bytes(segment: Segment, *, is_saved: bool) -> int:
    """An estimate of its memory. A saved segment is mapped, and counts a flat amount for its open file."""
    return _PASSAGE_BYTES * (MIN_SAVED if is_saved else len(segment.passages))


class SegmentPool:
    """Not thread-safe."""

    def __init__(self, files: IndexFiles) -> None:
        self._files = files
        self._reset()

    def _reset(self) -> None:
        self.segments: dict[Segment, Path | None] = {}
        """Every segment, with its file if it is saved."""
        self.manifests: dict[str, Manifest] = {}
        self.blocks: dict[str, tuple[Segment, int]] = {}
        """The segment and the number of every block in `manifests`, by digest."""
        self._outdated: defaultdict[Segment, int] = defaultdict(int)
        """How many passages of each segment are in blocks that are no longer current."""
        self._has_loaded_files = False

    @property
    def bytes(self) -> int:
        """An estimate of its memory."""
        segments = (segment_bytes(segment, is_saved=bool(path)) for segment, path in self.segments.items())
        return sum(segments) + _CONVERSATION_BYTES * len(self.manifests)

    def update(self, fetch: Fetch, conversations: Mapping[str, CatalogEntry | None]) -> None:
        """Brings these conversations up to date. One that has just been deleted loses its manifest."""
        to_fetch = self._to_fetch(conversations)
        in_memory = sum(len(segment.passages) for segment in self.segments)
        if not self._has_loaded_files and sum(to_fetch.values()) + in_memory >= MIN_SAVED:
            self._load_files()
            to_fetch = self._to_fetch(conversations)
        pending: dict[str, Manifest | None] = {}
        blocks: dict[str, Block] = {}
        for keys in batches(sorted(to_fetch.items()), _TURNS_PER_FETCH):
            while keys:
                keys = self._fetch(fetch, keys, pending, blocks)
                if sum(count_passages(block.record) for block in blocks.values()) >= _MAX_MERGED:
                    self._flush(pending, blocks)
        self._flush(pending, blocks)

    def _to_fetch(self, conversations: Mapping[str, CatalogEntry | None]) -> dict[str, int]:
        """The number of turns of each conversation that must be fetched."""
        return {
            key: entry.turns
            for key, entry in conversations.items()
            if entry and not ((manifest := self.manifests.get(key)) and manifest.revision == entry.revision)
        }

    def _fetch(
        self, fetch: Fetch, keys: list[str], pending: dict[str, Manifest | None], blocks: dict[str, Block]
    ) -> list[str]:
        """Adds to the `pending` manifests and `blocks`. Returns the conversations that have more to fetch."""
        known = filter(None, [*map(self.manifests.get, keys), *map(pending.get, keys)])
        digests = (digest for manifest in known for digest in manifest.digests)
        loaded = {digest for digest in digests if digest in self.blocks or digest in blocks}
        pending.update(dict.fromkeys(keys))
        unfinished = []
        for key, manifest, new_blocks in fetch(keys, loaded):
            blocks.update((block.digest, block) for block in new_blocks)
            available = [digest for digest in manifest.digests if digest in loaded or digest in blocks]
            if len(available) < len(manifest.digests):
                manifest = manifest._replace(revision=None, digests=available)
                unfinished.append(key)
            pending[key] = manifest
        return unfinished

    def _flush(self, pending: dict[str, Manifest | None], blocks: dict[str, Block]) -> None:
        """Moves the `pending` manifests and their `blocks` into the pool, and empties both."""
        by_embedder: defaultdict[str, list[Block]] = defaultdict(list)
        removed: set[str] = set()
        for key, manifest in pending.items():
            digests = manifest.digests if manifest else ()
            if key in self.manifests:
                removed.update(set(self.manifests[key].digests).difference(digests))
            for block in (blocks[digest] for digest in digests if digest not in self.blocks):
                by_embedder[block.embedder].append(block)
        raws = {embedder: RawSegment.of(new_blocks) for embedder, new_blocks in by_embedder.items()}
        by_embedder.clear()
        blocks.clear()
        try:
            for digest in removed:
                segment, number = self.blocks.pop(digest)
                self._outdated[segment] += segment.block_sizes[number]
            for key, manifest in pending.items():
                if manifest:
                    self.manifests[key] = manifest
                else:
                    self.manifests.pop(key, None)
            for embedder, raw in raws.items():
                self._merge(embedder, [raw], int(raw.passages.block_sizes.sum()))
            while worn := [
                old for old, outdated in self._outdated.items() if 2 * outdated > len(old.passages)
            ]:
                self._merge(worn[0].embedder, [], self._current_size(worn[0]), worn[0])
        except BaseException:  # After Ctrl-C, for example, the pool would hold half a change.
            self._reset()
            raise
        pending.clear()

    def _merge(self, embedder: str, raws: list[RawSegment], size: int, *replaced: Segment) -> None:
        """Makes one segment of `raws` and the current blocks of `replaced`, and absorbs small segments."""
        merged = list(replaced)
        for segment in sorted(self.segments, key=self._current_size):
            other_size = self._current_size(segment)
            is_small = other_size <= max(_SMALL, _MERGE_RATIO * size) and other_size + size <= _MAX_MERGED
            if is_small and segment.embedder == embedder and segment not in replaced:
                merged.append(segment)
                size += other_size
        for old in merged:
            is_current = [
                self.blocks.get(digest) == (old, number) for number, digest in enumerate(old.digests)
            ]
            raws.append(old.select(np.array(is_current)))
        if size:
            segment, path = Segment.of(embedder, raws), None
            if size >= MIN_SAVED:
                manifests = {key: self.manifests[key] for key in segment.conversations}
                path, segment = self._files.save_segment(segment, manifests) or (None, segment)
            self._add(segment, path)
        for old in merged:
            self._outdated.pop(old, None)
            if path := self.segments.pop(old):
                self._files.remove_segment(path)

    def _add(self, segment: Segment, path: Path | None) -> None:
        self.segments[segment] = path
        self.blocks.update(zip(segment.digests, zip(repeat(segment), count()), strict=False))

    def _current_size(self, segment: Segment) -> int:
        return len(segment.passages) - self._outdated.get(segment, 0)

    def _load_files(self) -> None:
        """Adds the segments that other processes have saved. If several have a block, the largest wins."""
        self._has_loaded_files, saved = True, list(self._files.segments())
        self.manifests = {key: old for _, _, by_key in saved for key, old in by_key.items()} | self.manifests
        segments = [*self.segments.items(), *((segment, path) for path, segment, _ in saved)]
        for segment, path in sorted(segments, key=lambda pair: len(pair[0].passages)):
            self._add(segment, path)
        all_blocks, self.blocks = self.blocks, {}
        self._outdated.update({segment: len(segment.passages) for segment in self.segments})
        for key, manifest in self.manifests.items():
            available = [digest for digest in manifest.digests if digest in all_blocks]
            if len(available) < len(manifest.digests):
                self.manifests[key] = manifest._replace(revision=None, digests=available)
            for digest in available:
                segment, number = self.blocks[digest] = all_blocks[digest]
                self._outdated[segment] -= segment.block_sizes[number]
