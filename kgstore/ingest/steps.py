"""The steps that add an incoming conversation to a stored one, from as few stored turns as will do."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kgstore.graph.write.records import Step, StoredConversation, StoredTurn
from kgstore.graph.write.space import Space
from kgstore.ingest.collisions import collision
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.matching import matched
from kgstore.ingest.plan import Planner, came_without_id, chain_to, merged
from kgstore.model import Conversation, TextConversation, Turn

_TAIL = 50
"""Turns read from the end of a conversation, to see whether new ones simply follow them."""


class RefusedError(Exception):
    """One conversation cannot be stored. The others can."""


class Steps(NamedTuple):
    steps: Iterable[Step]
    """A list, unless the conversation is new."""
    last_place: str
    """That of the last stored turn."""
    is_whole: bool
    """Whether all the stored turns were compared."""


def steps_for(space: Space, planner: Planner, chat: Conversation, incoming: Incoming) -> Steps:
    """`chat` is the part of `incoming` that is bound for the conversation with its id."""
    assert chat.id
    _check_ids(chat.id, (), chat.turns)
    stored = space.conversation(chat.id)
    if stored is None:
        return Steps(planner.opening(incoming.to_store(merged((), chat.turns))), "", True)
    needs_all = isinstance(chat, TextConversation) or (
        incoming.is_masked and (not incoming.replaces or any(map(came_without_id, chat.turns)))
    )
    # A live turn must not cost a read of the whole conversation.
    if is_longer(stored, chat) and not needs_all:
        few = chat.model_copy(update={"turns": tuple(incoming.to_store(chat.turns))})
        if found := _nearby(space, planner, stored, few):
            return found
    held = space.turns(stored.key)
    turns = [each.turn for each in held]
    match = matched(incoming.comparable(turns), chat)
    _check_ids(chat.id, match.held, match.arriving)
    wanted = incoming.to_store(merged(match.held, match.arriving), turns)
    return Steps(planner.steps(held, wanted), held[-1].placement.place if held else "", True)


def is_longer(stored: StoredConversation, chat: Conversation) -> bool:
    """Whether reading all of it would cost more than the turns of `chat` do."""
    return stored.speakers.total() > max(_TAIL, len(chat.turns))


def _nearby(space: Space, planner: Planner, stored: StoredConversation, chat: Conversation) -> Steps | None:
    """For new turns near the end, or for one correction, from the few turns around them."""
    first, *others = chat.turns
    keys = [space.keys.turn(stored.id, turn.id or "") for turn in chat.turns]

    def chain_of(thread: str | None, place: str) -> list[StoredTurn]:
        end = space.thread_end(stored.id, thread, place)
        return chain_to(end, space.near(end)) if end else []

    if not space.has_any(keys):
        tail = space.turns(stored.key, _TAIL)
        steps = planner.appending(tail, chat.turns, chain_of)
        return None if steps is None else Steps(steps, tail[-1].placement.place, False)
    if others or chat.title or came_without_id(first):
        return None
    if old := (near := space.near(keys[0])).get(keys[0]):
        _check_ids(stored.id, [old.turn], [first])
        if (steps := planner.correcting(near, old, first)) is not None:
            return Steps(steps, "", False)
    return None


def _check_ids(conversation_id: str, held: Sequence[Turn], arriving: Sequence[Turn]) -> None:
    if cause := collision(conversation_id, held, arriving):
        raise RefusedError(
            f'Conversation "{conversation_id}" was not stored: {cause}. If it is another conversation, '
            "give it an id of its own, as with --conversation."
        )
