"""The order of turns in their conversations, which their times do not always tell."""

from collections.abc import Collection

from kgstore.graph.read.view import ViewReads
from kgstore.model import Source


def places(reads: ViewReads, turns: Collection[Source]) -> dict[tuple[str, str], str]:
    """Text to sort by, for the ids of each turn's conversation and of the turn. A forgotten turn has none."""
    ids = {reads.keys.turn(turn.conversation, turn.id): (turn.conversation, turn.id) for turn in turns}
    within = reads.within(reads.keys.conversation(turn.conversation) for turn in turns)
    return {ids[row["key"]]: row["place"] for row in within.read("places", keys=list(ids))}
