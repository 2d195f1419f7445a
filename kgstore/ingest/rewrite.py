"""Changes to what is already stored: what `forget` and `reindex` share."""

from collections.abc import Callable, Iterable
from functools import partial

from kgstore.graph.write.records import Change, Step
from kgstore.graph.write.space import Space
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination
from kgstore.ingest.pipeline import Pipeline, Plan
from kgstore.ingest.titles import title_without
from kgstore.model import Turn

Picks = Callable[[str, Turn], bool]
"""Whether a turn goes, given its conversation's id."""


def rewrite(
    space: Space,
    destination: Destination | None,
    pipeline: Pipeline,
    conversations: Iterable[str],
    picks: Picks,
) -> None:
    """Removes the turns picked from these conversations, and derives again those that are out of date.

    Conversations that go whole need no models, and so no `destination`.
    """

    def plan(key: str) -> Plan | None:
        conversation, held = space.conversations([key]).get(key), space.turns(key)
        if conversation is None:
            return None
        turns = [each.turn for each in held]
        going = [turn for turn in turns if picks(conversation.id, turn)]
        if destination is None:
            steps = [Step(each, None) for each in held]
        else:
            gone = {turn.id for turn in going}
            steps = destination.planner(conversation.id).steps(
                held, [turn for turn in turns if turn.id not in gone]
            )
        title = title_without(conversation.title, turns, going)
        pipeline.expect(sum(step.derives for step in steps))
        retitled = None if title == conversation.title else title or ""
        change = Change(
            key,
            conversation.id,
            conversation.revision,
            derived_by=rules() if destination else None,
            forgets=bool(going),
            title=retitled,
        )
        return (change, steps) if steps or conversation.derived_by != rules() else None

    for key in conversations:
        if planned := plan(key):
            pipeline.submit(*planned)
    while conflicts := pipeline.drain():
        for key in sorted(conflicts):
            pipeline.insist(key, partial(plan, key))
