"""Changes to what is already stored: what `forget`, `redact` and `reindex` share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from kgstore.graph.write.records import Change, Step, StoredConversation
from kgstore.graph.write.space import Space
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination
from kgstore.ingest.pipeline import Pipeline, Plan
from kgstore.model import Turn

Revision = Callable[[StoredConversation, Sequence[Turn]], tuple[str | None, Sequence[Turn]]]
"""The title and the turns that a conversation is to have, given those that it has."""


def rewrite(
    space: Space,
    destination: Destination | None,
    pipeline: Pipeline,
    conversations: Iterable[str],
    revised: Revision = lambda conversation, turns: (conversation.title, turns),
) -> None:
    """Revises these conversations, and derives again the turns that are then out of date.

    Conversations that go whole need no models, and so no `destination`.
    """

    def plan(key: str) -> Plan | None:
        conversation, held = space.conversations([key]).get(key), space.turns(key)
        if conversation is None:
            return None
        turns = [each.turn for each in held]
        title, wanted = revised(conversation, turns)
        if destination is None:
            steps = [Step(each, None) for each in held]
        else:
            steps = destination.planner(conversation.id).steps(held, wanted)
        pipeline.expect(sum(step.derives for step in steps))
        retitled = None if title == conversation.title else title or ""
        change = Change(
            key,
            conversation.id,
            conversation.revision,
            derived_by=rules() if destination else None,
            forgets=list(wanted) != turns or retitled is not None,
            title=retitled,
        )
        return (change, steps) if steps or change.forgets or conversation.derived_by != rules() else None

    for key in conversations:
        if planned := plan(key):
            pipeline.submit(*planned)
    while conflicts := pipeline.drain():
        for key in sorted(conflicts):
            pipeline.insist(key, partial(plan, key))
