"""Keeps `ASSERTS` edges in step with the turns that support them."""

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
class _NewSupports:
    """The supports that one edge gains."""

    conversation: str
    relation: str
    rows: list[tuple[str, Row]] = field(default_factory=list)
    """Each turn's place, and that turn's entries in the edge's parallel lists."""


class EdgeChanges:
    """Collects the supports that edges gain and lose, and then rewrites those edges."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._retracted: defaultdict[str, set[str]] = defaultdict(set)
        self._added: dict[str, _NewSupports] = {}
        self._new: list[Row] = []

    def retract(self, turn: str, edges: Iterable[str]) -> None:
        for edge in edges:
            self._retracted[edge].add(turn)

    def add(
        self, conversation_id: str, stored: StoredTurn, assertions: Iterable[Assertion]
    ) -> dict[str, IndexedSupport]:
        """Records the turn's assertions as supports, and returns them by the keys of their edges."""
        edges: dict[str, IndexedSupport] = {}
        conversation = self._keys.conversation(conversation_id)
        for assertion in assertions:
            relation = " ".join(assertion.relation.lower().split())
            edge = self._keys.assertion(conversation_id, assertion.subject, relation, assertion.value)
            added = self._added.setdefault(edge, _NewSupports(conversation, relation))
            if added.rows and added.rows[-1][1]["docs"] == stored.key:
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
                "by": assertion.by,
                "kinds": assertion.kind,
                "statements": assertion.statement,
                "quotes": assertion.quote,
            }
            added.rows.append((stored.placement.place, entries))
            edges[edge] = indexed_support(
                assertion.subject, relation, assertion.value, assertion.when, stored.turn.speaker
            )
        return edges

    def update(self, run: Run, names: NamedNodes) -> tuple[int, set[str]]:
        """Updates the stored edges, after their turns, and tells `names` which nodes the new edges need.

        Returns the number of new edges, and the keys of the nodes that have lost an edge.
        """
        new = dict(self._added)
        updated: list[Row] = []
        emptied: list[Row] = []
        keys = sorted({*self._retracted, *new})
        for row in run("stored/assertions", keys=keys) if keys else ():
            old = row["assertion"]
            supports = [
                (place, {name: old[name][index] for name in PER_TURN})
                for index, place in enumerate(row["places"])
                if old["docs"][index] not in self._retracted.get(old["kg_id"], ())
            ]
            if added := new.pop(old["kg_id"], None):
                supports += added.rows
            if supports:
                updated.append({"kg_id": old["kg_id"], **_parallel_lists(supports)})
            else:
                emptied.append(row)
        self._new = [self._row(edge, added, names) for edge, added in new.items()]
        if updated:
            run("write/update_assertions", rows=updated)
        if emptied:
            run("write/delete_assertions", keys=[row["assertion"]["kg_id"] for row in emptied])
        return len(new), {row[end] for row in emptied for end in ("subject", "value")}

    def create(self, run: Run) -> None:
        """Writes the new edges, once their nodes are there."""
        if self._new:
            run("write/create_assertions", rows=self._new)

    def _row(self, edge: str, added: _NewSupports, names: NamedNodes) -> Row:
        lists = _parallel_lists(added.rows)
        subject, value = fold(lists["subjects"][0]), fold(lists["values"][0])
        properties = {
            "kg_id": edge,
            "relation": added.relation,
            "conversation": added.conversation,
            "terms": " ".join(terms_of(subject, added.relation, value)),
            "subject_handles": name_hashes_of(subject),
            "value_handles": name_hashes_of(value),
            "relation_terms": " ".join(terms(added.relation)),
            **lists,
        }
        return {
            "subject": names.key(lists["subjects"][0], "Node"),
            "value": names.key(lists["values"][0], "Value"),
            "properties": properties,
        }


def _parallel_lists(supports: list[tuple[str, Row]]) -> Row:
    ordered = [entries for _, entries in sorted(supports, key=lambda pair: pair[0])]
    lists: Row = {name: [entries[name] for entries in ordered] for name in PER_TURN}
    return {**lists, "said_by": " ".join(sorted(map(name_hash, set(lists["speakers"]))))}
