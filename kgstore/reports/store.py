"""Where a view stores its partition and its reports.

A report is always used by a partition that holds all its conversations. A partition is stored only
if none of its turns has gone, and goes when one does. So no report outlives a turn that shaped it.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import HASH_BYTES
from kgstore.graph.read.report_turns import ConcurrentChangeError, ReportTurn, added_since
from kgstore.graph.read.view import ViewReads


class StoredPartition(NamedTuple):
    """What a view needs to find its reports."""

    revision: str
    """A hash of all that `reports` were computed from. While it holds, no turn needs to be read."""
    method: str
    resolution: float
    outline: str
    """What the whole view is about, as JSON."""
    reported: list[str]
    """The ids of the communities that have a report, largest first."""
    reports: list[str]
    """The key of each such community's report, built or not."""

    @property
    def report_keys(self) -> dict[str, str]:
        return dict(zip(self.reported, self.reports, strict=True))


class BuildState(NamedTuple):
    """The rest of a partition, which only the next build needs. The fields are the node's properties."""

    members: list[str]
    signatures: list[float]
    """A checksum of each member's edges."""
    communities: list[str]
    """The id of each member's community."""
    wordings: str
    """How each member is spelt, as JSON."""
    left_out: Sequence[str]
    picks: bytes
    """The turns that reports read, as an array of `TURN_ROW`."""
    tally: str
    """The `TurnCounts`, as JSON."""


class FullPartition(NamedTuple):
    partition: StoredPartition
    state: BuildState
    revisions: Mapping[str, str]
    """The revision of each of the partition's conversations, in the order of their keys."""


class StoredReport(NamedTuple):
    key: str
    membership_revision: str
    source_revision: str
    summarizer: str
    configuration: str
    members: list[str]
    turns: int
    title: str
    text: str
    summary: str
    """As JSON."""


class NewReport(NamedTuple):
    report: StoredReport
    conversations: Sequence[str]
    names: Sequence[str]
    """The names of the nodes that the report is `ABOUT`."""
    replaces: bool
    """Whether the report takes the place of a stored report with the same key."""


@dataclass(frozen=True)
class ReportMemory:
    """Reports that may not be stored, by key. A `View` keeps them, so that a model is paid once for each."""

    read_only: dict[str, StoredReport] = field(default_factory=dict)
    filtered: dict[str, StoredReport] = field(default_factory=dict)


class ReportStore:
    """The partition and the reports of one view."""

    def __init__(self, reads: ViewReads) -> None:
        self._reads, self._database = reads, reads.database
        self._key = reads.keys.key("partition", None if reads.readers is None else sorted(reads.readers))

    @property
    def lock_key(self) -> Hashable:
        """Equal for stores whose builds would write the same reports to the same place."""
        return self._key

    def partition(self) -> StoredPartition | None:
        """The last partition, unless the view has lost a turn since."""
        rows = self._reads.read("partition", key=self._key)
        return StoredPartition(**rows[0]["partition"]) if rows else None

    def full_partition(self, partition: StoredPartition) -> FullPartition:
        rows = self._database.read("stored/build_state", key=self._key, revision=partition.revision)
        if not rows:
            raise ConcurrentChangeError
        state = rows[0]["state"]
        revisions = _unpack_revisions(self._reads.keys.space, state.pop("revisions"))
        return FullPartition(partition, BuildState(**state), revisions)

    def reports(self, keys: Iterable[str]) -> dict[str, StoredReport]:
        """The reports with these keys that are built."""
        rows = self._reads.read("reports", keys=wanted) if (wanted := list(keys)) else []
        return {row["report"]["key"]: StoredReport(**row["report"]) for row in rows}

    def save_partition(
        self, new: FullPartition, last: FullPartition | None, turns: Collection[ReportTurn]
    ) -> None:
        """Stores `new`, which was built from `last`, if any, and from the text of `turns`."""
        partition, state, revisions = new
        properties = partition._asdict() | state._asdict() | {"revisions": pack_revisions(revisions)}

        def write(run: Run) -> None:
            _require_unchanged(run, turns)
            stored = run("stored/partition", key=self._key)
            if last and not stored:  # What has been forgotten meanwhile has shaped `new` too.
                raise ConcurrentChangeError
            # While `last` is stored, none of its conversations has lost a turn, and it has edges to them.
            held = last.revisions if last and last.partition.revision == stored[0]["revision"] else {}
            added_since(run, dict(revisions.items() - held.items()))  # Turns may have come, but not gone.
            if not revisions:
                run("write/delete_partitions", conversations=[], partitions=[self._key])
                return
            shrank = False
            if stored and not held:
                shrank = not run("read/partition", key=self._key, conversations=self._reads.conversations)
                run("write/clear_partition", key=self._key)
            added = [key for key in revisions if key not in held]
            identity = self._identity(self._key, list(revisions)) if added else {}
            run("write/partition", key=self._key, properties=properties | identity, added=added)
            if shrank:
                run("write/release_reports", partition=self._key)

        self._database.write(self._reads.keys, write)

    def save_reports(self, reports: Sequence[NewReport]) -> None:
        """Stores reports of the partition, in one transaction."""
        rows = [
            {
                "properties": {name: value for name, value in new.report._asdict().items() if name != "key"}
                | self._identity(new.report.key, new.conversations),
                "about": sorted(set(map(self._reads.keys.name, new.names))),
            }
            for new in reports
        ]

        def write(run: Run) -> list[Row]:
            if replacements := [new.report._asdict() for new in reports if new.replaces]:
                run("write/replace_reports", rows=replacements)
            return run("write/reports", partition=self._key, rows=rows)

        if self._database.write(self._reads.keys, write)[0]["reports"] != len(rows):
            raise ConcurrentChangeError

    def release(self) -> None:
        """Removes the reports that the partition has no more use for, unless another view uses them."""
        # Reading first spares most calls a lock.
        if any(row["unwanted"] for row in self._database.read("stored/partition", key=self._key)):
            self._database.write(
                self._reads.keys, lambda run: run("write/release_reports", partition=self._key)
            )

    def _identity(self, key: str, conversations: Sequence[str]) -> Row:
        return {"kg_id": key, "space": self._reads.keys.space_name, "conversations": conversations}


class ReadOnlyReportStore(ReportStore):
    """Reads what is stored, and writes nothing: new reports go in `memory`, by key."""

    def __init__(self, reads: ViewReads, memory: dict[str, StoredReport]) -> None:
        super().__init__(reads)
        self._memory = memory
        self._turns: Collection[ReportTurn] = ()

    @property
    def lock_key(self) -> Hashable:
        return id(self._memory), self._reads.filter

    def reports(self, keys: Iterable[str]) -> dict[str, StoredReport]:
        keys = list(keys)
        return {key: row for key in keys if (row := self._memory.get(key))} | super().reports(keys)

    def save_partition(
        self, new: FullPartition, last: FullPartition | None, turns: Collection[ReportTurn]
    ) -> None:
        self._turns = turns
        for key in set(self._memory) - set(new.partition.reports):
            self._memory.pop(key, None)

    def save_reports(self, reports: Sequence[NewReport]) -> None:
        self._memory.update({new.report.key: new.report for new in reports})

    def release(self) -> None:
        # No write was there to find out that a turn has been forgotten during the build.
        if self._turns:
            _require_unchanged(self._database.read_latest, self._turns)


def pack_revisions(revisions: Mapping[str, str]) -> bytes:
    """Conversations' keys and revisions, the same in any space."""
    return bytes.fromhex("".join(key[-2 * HASH_BYTES :] + revision for key, revision in revisions.items()))


def _unpack_revisions(space: str, revisions: bytes) -> dict[str, str]:
    hashes = revisions.hex(" ", HASH_BYTES).split()
    return {space + key: revision for key, revision in zip(hashes[::2], hashes[1::2], strict=True)}


def _require_unchanged(run: Run, turns: Collection[ReportTurn]) -> None:
    read = {"keys": [turn.key for turn in turns], "derivations": [turn.derivation for turn in turns]}
    if run("stored/unchanged_turns", **read)[0]["turns"] != len(turns):
        raise ConcurrentChangeError
