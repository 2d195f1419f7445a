"""A view of a space: which conversations some readers may read, and the only way to read them."""

import math
import threading
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from kgstore.graph.access import EVERYONE
from kgstore.graph.connection import Database, Row
from kgstore.graph.edges import Edge
from kgstore.graph.keys import Keys
from kgstore.graph.postings import all_of, any_of
from kgstore.graph.records import moment_from
from kgstore.graph.sketches import Sketches
from kgstore.model import Source

_NARROW = 64
"""Up to this many conversations are named to Lucene, so that it skips the rest of the space."""
_REMEMBERED = 8


@dataclass
class Totals:
    """Statistics of some conversations at some revisions, and of nothing else."""

    ids: dict[str, str] = field(default_factory=dict)
    """Conversation ids, by key."""
    speakers: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Turns, by speaker name and speaker id."""
    casts: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """The speakers of each conversation."""
    length: int = 0
    last_day: str = ""
    """Of the latest turn, as YYYY-MM-DD."""
    frequencies: dict[str, int] = field(default_factory=dict)
    sketches: dict[str, Sketches] = field(default_factory=dict)
    """By embedding model."""
    people: dict[object, Any] = field(default_factory=dict)
    """What `recall.people` has worked out, by the aliases that it did so under."""

    @property
    def turns(self) -> int:
        return self.speakers.total()


class Views:
    """Opens views, and remembers what stays true of one until its conversations change."""

    def __init__(self, database: Database, keys: Keys) -> None:
        self.database, self.keys = database, keys
        self._totals: OrderedDict[object, Totals] = OrderedDict()
        self._lock = threading.Lock()
        self.sketches: dict[str, tuple[object, bytes]] = {}
        """By conversation, with what they were fetched for: one new turn must not cost a view's worth."""

    def of_readers(self, readers: Collection[str], until: date | None = None) -> "ViewReads":
        # From the leader: a replica that lags must not undo a revoke.
        names = sorted({*readers, EVERYONE})
        keys = [self.keys.reader(name) for name in names]
        (row,) = self.database.read_latest("view/readers", readers=keys, names=names, space=self.keys.space)
        return ViewReads(self, frozenset(names), row, until)

    def of_owner(self, until: date | None = None) -> "ViewReads":
        (row,) = self.database.read_latest("view/owner", space=self.keys.space)
        return ViewReads(self, None, row, until)

    def clear(self) -> None:
        """Lets go of all that was remembered, some of which may have been forgotten since."""
        with self._lock:
            self._totals.clear()
            self.sketches.clear()

    def totals(self, reads: "ViewReads") -> Totals:
        key = (tuple(reads.revisions.items()), reads.until)
        with self._lock:
            totals = self._totals.pop(key, None)
        if totals is None:
            totals = Totals()
            for row in reads.read("totals_until" if reads.until else "totals"):
                cast = sorted(zip(row["speakers"], row["speaker_ids"], row["speaker_turns"], strict=True))
                totals.ids[row["key"]] = row["id"]
                totals.casts[row["key"]] = [(name, speaker_id) for name, speaker_id, _ in cast]
                totals.speakers.update({(name, speaker_id): turns for name, speaker_id, turns in cast})
                totals.length += row["length"]
                totals.last_day = max(totals.last_day, row["last_day"] or "")
        with self._lock:
            self._totals[key] = totals
            if len(self._totals) > _REMEMBERED:
                self._totals.popitem(last=False)
        return totals


class ViewReads:
    """A view for the length of one request. Every query in `cypher/read/` gets its conversations."""

    def __init__(self, views: Views, readers: frozenset[str] | None, row: Row, until: date | None) -> None:
        self._views = views
        self.database, self.keys = views.database, views.keys
        self.readers = readers
        """None for the owner."""
        self.conversations: list[str] = row["conversations"]
        self.revisions: dict[str, str] = dict(zip(self.conversations, row["revisions"], strict=True))
        self.aliases: list[tuple[str, str, bool]] = [
            (*each["names"], each["apart"]) for each in row["aliases"]
        ]
        """Two names, and whether they are to be kept apart."""
        self.until = until.isoformat() if until else None
        self.totals = views.totals(self)
        narrow = 0 < len(self.conversations) <= _NARROW
        self._scope = any_of("scope", self.conversations if narrow else [self.keys.space])

    def read(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of `cypher/read/<query>.cypher`, for this view."""
        return self.database.read(
            f"read/{query}", conversations=self.conversations, until=self.until, **parameters
        )

    def postings(self, *clauses: str) -> str:
        """A Lucene query for all of `clauses`. It saves work; the predicate in Cypher is what authorizes."""
        return all_of(self._scope, *clauses)

    def edges(self, rows: Iterable[Row]) -> list[Edge]:
        """The edges in the `assertion` column of `rows`."""
        return [edge for row in rows if (edge := Edge.from_row(row["assertion"], self.until)).sayings]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many of the view's turns hold each term."""
        wanted, known = dict.fromkeys(terms), self.totals.frequencies
        if missing := [term for term in wanted if term not in known]:
            queries = [{"term": term, "postings": self.postings(any_of("terms", [term]))} for term in missing]
            found = {row["term"]: row["turns"] for row in self.read("frequencies", terms=queries)}
            known.update({term: found.get(term, 0) for term in missing})
        return {term: known[term] for term in wanted}

    def weights(self, terms: Iterable[str]) -> dict[str, float]:
        """How much each term tells: ln((N + 1) / (df + 1)), kept above zero for a term in every turn."""
        turns = self.totals.turns
        return {
            term: max(math.log((turns + 1) / (df + 1)), 0.1) for term, df in self.frequencies(terms).items()
        }

    def sources(self, keys: Iterable[str]) -> dict[str, Source]:
        """Turns as they are cited, by key. One that has just been forgotten is missing."""
        return {
            row["key"]: Source(
                conversation=self.totals.ids[row["conversation"]],
                id=row["id"],
                speaker=row["speaker"],
                at=moment_from(row["at"]),
                text=row["text"],
            )
            for row in self.read("turns", keys=list(dict.fromkeys(keys)))
            if row["conversation"] in self.totals.ids
        }

    def sketches(self, embedder: str) -> Sketches:
        """The sketches of the view's turns that have a vector of this model."""
        if embedder not in self.totals.sketches:
            shared = self._views.sketches
            versions = {key: (revision, embedder, self.until) for key, revision in self.revisions.items()}
            held = {
                key: kept[1] for key in versions if (kept := shared.get(key)) and kept[0] == versions[key]
            }
            if wanted := [key for key in versions if key not in held]:
                for row in self.read("sketches", wanted=wanted, embedder=embedder):
                    key = row["conversation"]
                    held[key] = b"".join(row["sketches"])
                    shared[key] = (versions[key], held[key])
            self.totals.sketches[embedder] = Sketches(self.keys.space, b"".join(held.values()))
        return self.totals.sketches[embedder]
