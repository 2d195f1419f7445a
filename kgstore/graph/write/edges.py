"""Keeps `ASSERTS` edges in step with the turns that say them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kgstore.graph.blocks import indexed_support
from kgstore.graph.connection import Row, Run
from kgstore.graph.edges import PER_TURN, name_hashes_of, period_text, terms_of
from kgstore.graph.keys import Keys, name_hash
from kgstore.graph.names import NamedNodes
from kgstore.graph.write.records import StoredTurn
from kgstore.index import IndexedSupport
from kgstore.language.terms import fold, terms
from kgstore.model import Assertion


@dataclass(slots=True)
class _Arrivals:
    """What turns newly say on one edge."""

    conversation: str
    relation: str
    rows: list[tuple[str, Row]] = field(default_factory=list)
    """Each turn's place, and its entries in the parallel lists."""


class EdgeChanges:
    """Collects what turns stop and start saying, then rewrites the edges concerned."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._leaving: defaultdict[str, set[str]] = defaultdict(set)
        self._arriving: dict[str, _Arrivals] = {}
        self._new: list[Row] = []

    def retract(self, turn: str, edges: Iterable[str]) -> None:
        for edge in edges:
            self._leaving[edge].add(turn)

    def add(
        self, conversation_id: str, stored: StoredTurn, assertions: Iterable[Assertion]
    ) -> dict[str, IndexedSupport]:
        """Notes what a turn says, and returns that by the keys of its edges."""
        edges: dict[str, IndexedSupport] = {}
        conversation = self._keys.conversation(conversation_id)
        for assertion in assertions:
            relation = " ".join(assertion.relation.lower().split())
            edge = self._keys.assertion(conversation_id, assertion.subject, relation, assertion.value)
            arrivals = self._arriving.setdefault(edge, _Arrivals(conversation, relation))
            if arrivals.rows and arrivals.rows[-1][1]["docs"] == stored.key:
                continue
            entries = {
                "docs": stored.key,
                "subjects": assertion.subject,
                "values": assertion.value,
                "speakers": stored.turn.speaker,
                "speaker_ids": stored.turn.speaker_id or "",
                "said_at": stored.turn.at.isoformat() if stored.turn.at else "",
                "tenses": assertion.tense,
                "periods": period_text(assertion.when),
                "ended": assertion.ended,
            }
            arrivals.rows.append((stored.placement.place, entries))
            edges[edge] = indexed_support(
                assertion.subject, relation, assertion.value, assertion.when, stored.turn.speaker
            )
        return edges

    def update(self, run: Run, names: NamedNodes) -> tuple[int, set[str]]:
        """Brings the stored edges up to date, once their turns are, and tells `names` what new ones need.

        Returns how many are new, and the keys of the nodes that have lost one.
        """
        new = dict(self._arriving)
        updated: list[Row] = []
        emptied: list[Row] = []
        keys = sorted({*self._leaving, *new})
        for row in run("stored/assertions", keys=keys) if keys else ():
            old = row["assertion"]
            said = [
                (place, {name: old[name][index] for name in PER_TURN})
                for index, place in enumerate(row["places"])
                if old["docs"][index] not in self._leaving.get(old["kg_id"], ())
            ]
            if arrivals := new.pop(old["kg_id"], None):
                said += arrivals.rows
            if said:
                updated.append({"kg_id": old["kg_id"], **_per_turn(said)})
            else:
                emptied.append(row)
        self._new = [self._row(edge, arrivals, names) for edge, arrivals in new.items()]
        if updated:
            run("write/update_assertions", rows=updated)
        if emptied:
            run("write/delete_assertions", keys=[row["assertion"]["kg_id"] for row in emptied])
        return len(new), {row[end] for row in emptied for end in ("subject", "value")}

    def create(self, run: Run) -> None:
        """Writes the new edges, once their nodes are there."""
        if self._new:
            run("write/create_assertions", rows=self._new)

    def _row(self, edge: str, arrivals: _Arrivals, names: NamedNodes) -> Row:
        lists = _per_turn(arrivals.rows)
        subject, value = fold(lists["subjects"][0]), fold(lists["values"][0])
        return {
            "subject": names.key(subject, "Node"),
            "value": names.key(value, "Value"),
            "properties": {"kg_id": edge, **self._fixed(arrivals, subject, value), **lists},
        }

    def _fixed(self, arrivals: _Arrivals, subject: str, value: str) -> Row:
        """The properties that do not depend on which turns support the edge."""
        return {
            "relation": arrivals.relation,
            "conversation": arrivals.conversation,
            "terms": " ".join(terms_of(subject, arrivals.relation, value)),
            "subject_handles": name_hashes_of(subject),
            "value_handles": name_hashes_of(value),
            "relation_terms": " ".join(terms(arrivals.relation)),
        }


def _per_turn(said: list[tuple[str, Row]]) -> Row:
    ordered = [entries for _, entries in sorted(said, key=lambda pair: pair[0])]
    lists: Row = {name: [entries[name] for entries in ordered] for name in PER_TURN}
    return {**lists, "said_by": " ".join(sorted(map(name_hash, set(lists["speakers"]))))}
