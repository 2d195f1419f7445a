"""Writes the `:Named` nodes that conversations share, and the `SAID` and `MENTIONS` edges of turns."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Literal

from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import Keys
from kgstore.language.extraction import Mention
from kgstore.language.identifiers import node_name

NodeRole = Literal["Node", "Value", "Speaker"]


class NamedNodes:
    """Collects the `:Named` nodes that a transaction needs, so that each is looked up once."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._rows: dict[str, Row] = {}
        self._missing_roles: list[Row] = []

    def key(self, name: str, role: NodeRole) -> str:
        """Notes that the name's node is needed, in this role."""
        return str(self._row(name, role)["key"])

    def of_turn(self, node: str, speaker: str, mentions: Iterable[Mention]) -> None:
        """Notes the `SAID` and `MENTIONS` of a turn that has none. `node` is its element id."""
        self._row(speaker, "Speaker")["said"].append(node)
        for number, (wording, kind, times) in enumerate(mentions):
            self._row(wording)["mentions"].append([node, number, wording, kind, times])

    def write(self, run: Run) -> None:
        """Writes in order of key to avoid deadlocks, since a new node is locked until the commit."""
        if rows := sorted(self._rows.values(), key=itemgetter("key")):
            self._missing_roles = run("write/names", space=self._keys.space_name, rows=rows)[0]["lacking"]

    def write_roles(self, run: Run) -> None:
        """Call it after `write`, as late as possible: it locks nodes that other writers may be linking to."""
        if self._missing_roles:
            run("write/roles", rows=self._missing_roles)

    def _row(self, name: str, role: NodeRole | None = None) -> Row:
        if (row := self._rows.get(folded := node_name(name))) is None:
            row = {"key": self._keys.name(folded), "name": folded, "roles": [], "said": [], "mentions": []}
            self._rows[folded] = row
        if role and role not in row["roles"]:
            row["roles"].append(role)
        return row
