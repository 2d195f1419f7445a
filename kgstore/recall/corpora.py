"""What a store keeps between requests, for each space and each view. It is bounded by memory."""

import threading
import time
from collections.abc import Collection
from pathlib import Path

from cachetools import LRUCache

from kgstore.graph.database import Database
from kgstore.graph.keys import Keys
from kgstore.graph.read.catalog import Catalog
from kgstore.graph.read.conversations import forgettings
from kgstore.graph.read.filter import Filter
from kgstore.graph.read.view import ViewReads
from kgstore.model import EVERYONE
from kgstore.recall.corpus import Corpus, Snapshot
from kgstore.search.disk import Files, erase, last_erasure, root_in
from kgstore.search.index import Index
from kgstore.search.segments import Segments

MAX_BYTES = 512 * 2**20
"""For all spaces. The one in use is kept whatever its size."""
_VIEW_BYTES = 128 * 2**20
"""For the rosters of one space, and as much for its snapshots."""
_LISTED_BYTES = 400
_SAVED_CONVERSATIONS = 1_000
"""A roster is saved once so many of its conversations have been listed afresh."""
_CHECK_SECONDS = 60

Readers = frozenset[str] | None


class _Space:
    """A space's cache. It holds until something is forgotten, or one of its files is damaged or deleted."""

    def __init__(self, database: Database, keys: Keys, root: Path) -> None:
        self._database, self._keys, self._root = database, keys, root
        self._erasure, self._checked = last_erasure(root, keys.space), time.monotonic()
        found = forgettings(database, keys, Files.samples(root, keys.space))
        self._forgettings = found or forgettings(database, keys, ()) or ""
        self._files = Files(root, keys.space, self._forgettings, self._erasure)
        self._files.delete_others(and_these=found is None)
        self._segments = Segments(self._files)
        self._rosters: LRUCache[Readers, tuple[Catalog, int]] = LRUCache(
            _VIEW_BYTES, lambda pair: min(_LISTED_BYTES * (pair[0].size + 1), _VIEW_BYTES)
        )
        """Each with how many conversations have been listed since it was saved."""
        self._snapshots: LRUCache[tuple[Readers, Filter], Snapshot] = LRUCache(
            _VIEW_BYTES, lambda each: min(each.bytes, _VIEW_BYTES)
        )
        self._lock, self._updating = threading.Lock(), threading.Lock()
        self.bytes = 0

    def holds(self) -> bool:
        """A `forget` on this machine shows at once, and one on another within a minute."""
        if last_erasure(self._root, self._keys.space) != self._erasure:
            return False
        if not all(self._files.is_intact(path) for path in list(self._segments.segments.values()) if path):
            return False
        if time.monotonic() < self._checked + _CHECK_SECONDS:
            return True
        self._checked = time.monotonic()
        samples = {each.conversations[0] for each in list(self._segments.segments)}
        return forgettings(self._database, self._keys, samples) == self._forgettings

    def reads(self, readers: Readers) -> ViewReads:
        with self._lock:
            kept = self._rosters.get(readers)
        known, unsaved = kept or (self._files.catalog(readers), 0)
        reads = ViewReads(self._database, self._keys, readers, known)
        if reads.catalog is not known or not kept:
            fresh = (
                each for digits, each in reads.catalog.groups.items() if each is not known.groups.get(digits)
            )
            with self._lock:
                self._rosters[readers] = (
                    reads.catalog,
                    unsaved + sum(len(each.conversations) for each in fresh),
                )
        return reads

    def snapshot(self, reads: ViewReads) -> Snapshot:
        view = reads.readers, reads.filter
        with self._lock:
            snapshot = self._snapshots.get(view)
        if snapshot and snapshot.catalog is reads.catalog and not snapshot.overtaken:
            return snapshot
        with self._updating:
            with self._lock:
                snapshot = self._snapshots.get(view) or Snapshot(Index(self._keys.space, reads.filter))
            snapshot = snapshot.updated(reads, self._segments)
            with self._lock:
                self._snapshots[view] = snapshot
                self.bytes = int(self._segments.bytes + self._snapshots.currsize + self._rosters.currsize)
            self._save_roster(reads.readers)
        return snapshot

    def _save_roster(self, readers: Readers) -> None:
        """Only beside a segment, by which another machine's `forget --all` is noticed."""
        with self._lock:
            catalog, unsaved = self._rosters.get(readers) or (Catalog(), 0)
            if unsaved < max(_SAVED_CONVERSATIONS, catalog.size // 20):
                return
            self._rosters[readers] = catalog, 0
        if any(self._segments.segments.values()):
            self._files.save_roster(readers, catalog)


class Corpora:
    """Safe to share between threads."""

    def __init__(self, home: Path) -> None:
        self._root = root_in(home)
        self._spaces: LRUCache[str, _Space] = LRUCache(
            MAX_BYTES, lambda each: min(each.bytes + 10_000, MAX_BYTES)
        )
        self._lock = threading.Lock()

    def reads(self, database: Database, keys: Keys, readers: Collection[str] | None) -> ViewReads:
        """The view as it is now. With no `readers`, it is the owner's."""
        return self._space(database, keys).reads(None if readers is None else frozenset({*readers, EVERYONE}))

    def corpus(self, reads: ViewReads) -> Corpus:
        space = self._space(reads.database, reads.keys)
        snapshot = space.snapshot(reads)
        with self._lock:
            if self._spaces.get(reads.keys.space) is space:
                self._spaces[reads.keys.space] = space  # It is weighed again.
        return Corpus(reads, snapshot)

    def clear(self, space: str) -> None:
        """Lets go of all that is kept of the space with this key, in memory and in files."""
        with self._lock:
            self._spaces.pop(space, None)
        erase(self._root, space)

    def _space(self, database: Database, keys: Keys) -> _Space:
        with self._lock:
            space = self._spaces.get(keys.space)
        if space and space.holds():
            return space
        new = _Space(database, keys, self._root)
        with self._lock:
            if (other := self._spaces.get(keys.space)) in (None, space):
                self._spaces[keys.space] = other = new
        return other or new
