"""Plans and commits a change to stored conversations."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from kgstore.graph.readings import Readings
from kgstore.graph.write.records import Change, Step, StoredConversation, StoredTurn
from kgstore.inference.embedder import Embedder
from kgstore.ingest.derive import rules
from kgstore.ingest.pipeline import Plan
from kgstore.ingest.writer import SpaceWriter
from kgstore.model import Turn
from kgstore.progress import Advance

_Revise = Callable[[StoredConversation, Sequence[Turn]], tuple[str | None, Sequence[Turn]]]
"""Returns the title and the turns that a conversation is to have, given the turns that it has."""


def rewrite(
    writer: SpaceWriter,
    embedder: Embedder | None,
    keys: Iterable[str],
    advance: Advance,
    revise: _Revise = lambda conversation, turns: (conversation.title, turns),
    reread: Callable[[StoredTurn], Readings] = lambda stored: stored.readings,
) -> int:
    """Revises these conversations, derives again the turns that are then out of date, and counts those.

    `reread` returns the readings that a turn is to have.
    With no `embedder` the conversations are removed whole, which needs no models.
    """
    space = writer.space

    def plan(key: str) -> Plan | None:
        conversation, stored = space.conversations([key]).get(key), space.turns(key)
        if conversation is None:
            return None
        turns = [old.turn for old in stored]
        title, wanted = revise(conversation, turns)
        if embedder is None:
            steps = [Step(old, None) for old in stored]
        else:
            steps = writer.planner(conversation.id, embedder).steps(
                stored, wanted, {old.key: reread(old) for old in stored}
            )
        pipeline.expect(sum(step.derives for step in steps))
        new_title = None if title == conversation.title else title or ""
        change = Change(
            key,
            conversation.id,
            conversation.revision,
            derived_by=rules() if embedder else None,
            forgets=list(wanted) != turns
            or new_title is not None
            or any(step.drops_reading for step in steps),
            title=new_title,
        )
        return (change, steps) if steps or change.forgets or conversation.derived_by != rules() else None

    with writer.pipeline(embedder, advance) as pipeline:
        for planned in filter(None, map(plan, keys)):
            pipeline.submit(*planned)
        while conflicts := pipeline.drain():
            for key in sorted(conflicts):
                pipeline.retry(key, partial(plan, key))
    return pipeline.totals.derived
