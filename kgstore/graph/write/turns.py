"""Writes turns' nodes, and the `FOLLOWS` edges between them."""

from collections import defaultdict

from kgstore.graph.connection import Row, Run


class TurnChanges:
    """Collects the turns to create, replace and move. A row has `properties`, `at` and `edited_at`."""

    def __init__(self) -> None:
        self._created: defaultdict[str, list[Row]] = defaultdict(list)
        self._replaced: list[Row] = []
        self._moved: list[Row] = []
        self._maybe_followed: list[str] = []

    def create(self, row: Row, *, may_have_followers: bool) -> None:
        """A stored turn's `follows` may already name the new turn, and then needs its edge."""
        properties = {name: value for name, value in row["properties"].items() if value is not None}
        self._created[properties["conversation"]].append(row | {"properties": properties})
        if may_have_followers:
            self._maybe_followed.append(properties["kg_id"])

    def replace(self, row: Row) -> None:
        self._replaced.append(row)

    def move(self, properties: Row) -> None:
        self._moved.append(properties)

    def write(self, run: Run) -> dict[str, str]:
        """Returns the element ids of the turns that were created or replaced, by key.

        Within the transaction, an element id finds a node at a fraction of the cost of a key.
        """
        nodes: dict[str, str] = {}
        unchained = [row["kg_id"] for row in self._moved]
        if self._maybe_followed:
            unchained += run("stored/followers", keys=self._maybe_followed)[0]["keys"]
        if self._moved:
            run("write/update_turns", rows=self._moved)
        if self._replaced:
            nodes.update(run("write/replace_turns", rows=self._replaced)[0]["nodes"])
            unchained += nodes
        if self._created:
            rows = [{"conversation": key, "turns": turns} for key, turns in self._created.items()]
            nodes.update(run("write/create_turns", rows=rows)[0]["nodes"])
        pairs = []
        for turn in (row["properties"] for turns in self._created.values() for row in turns):
            if turn.get("follows") in nodes:
                pairs.append([nodes[turn["kg_id"]], nodes[turn["follows"]]])
            elif "follows" in turn:
                unchained.append(turn["kg_id"])
        if pairs:
            run("write/chain_turns", pairs=pairs)
        if unchained:
            run("write/follows", keys=unchained)
        return nodes
