"""Changes to what is already stored: `forget` and `reindex`."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from kgstore.errors import InputError, NotFoundError
from kgstore.graph.aliases import names_going, stored_aliases
from kgstore.graph.connection import Row
from kgstore.graph.records import Change, Step, StoredConversation, StoredTurn
from kgstore.graph.space import Space
from kgstore.ingest.markers import Markers, Who
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.target import Target
from kgstore.language.terms import fold
from kgstore.model import Forgetting, Turn

Marks = Callable[[StoredConversation, Sequence[Turn]], Iterable[Row]]


@dataclass(frozen=True)
class Selection:
    """Turns to forget, and the markers that they leave."""

    conversations: list[str]
    """The keys of the conversations that hold them."""
    picks: Callable[[str, Turn], bool] | None = None
    """Given a conversation's id and a turn. Without it, the conversations go whole."""
    marks: Marks = lambda conversation, turns: ()
    names: frozenset[str] = frozenset()
    """The folded names of a forgotten speaker."""
    is_everything: bool = False

    @classmethod
    def everything(cls, space: Space) -> Self:
        return cls([conversation.key for conversation in space.all_conversations()], is_everything=True)

    @classmethod
    def conversation(cls, space: Space, conversation_id: str, turn_id: str | None) -> Self:
        stored, markers = space.conversation(conversation_id), Markers(space.keys, {})
        if stored is None:
            raise NotFoundError(
                f'There is no conversation "{conversation_id}". `kgstore list` shows their ids.'
            )
        if turn_id is None:
            return cls([stored.key], None, lambda _, turns: [markers.of_conversation(conversation_id, turns)])
        if not space.has_any([space.keys.turn(conversation_id, turn_id)]):
            raise NotFoundError(
                f'Conversation "{conversation_id}" has no turn "{turn_id}". `kgstore ask` shows turns\' ids.'
            )
        return cls(
            [stored.key],
            lambda _, turn: turn.id == turn_id,
            lambda _, turns: [markers.of_turn(conversation_id, turn) for turn in turns],
        )

    @classmethod
    def speaker(cls, space: Space, who: str) -> Self:
        """The turns of the speaker whose id, or else whose name, is `who`."""
        conversations, markers = space.all_conversations(), Markers(space.keys, {})
        cast = {
            (conversation.key, name, Who.of(conversation.id, name, speaker_id))
            for conversation in conversations
            for name, speaker_id in conversation.speakers
        }
        with_id = {each for _, _, each in cast if each.id == who}
        chosen = with_id or {each for _, name, each in cast if fold(name) == fold(who)}
        if not chosen:
            raise NotFoundError(
                f'Nobody called "{who}" speaks in this space. `kgstore list` shows the speakers.'
            )
        names = sorted({name for _, name, each in cast if each in chosen})
        if len(with_id) > 1:
            raise InputError(f'Several speakers have the id "{who}". Pass a name: {", ".join(names)}.')
        ids = [each for each in chosen if each.id]
        if len({each.service for each in ids}) < len(ids):
            raise InputError(
                f'{len(ids)} different speakers are called "{who}". '
                f"Pass the id of the one you mean to --speaker: {', '.join(sorted(each.id for each in ids))}."
            )
        return cls(
            sorted({key for key, _, each in cast if each in chosen}),
            lambda conversation_id, turn: Who.of(conversation_id, turn.speaker, turn.speaker_id) in chosen,
            lambda _, __: map(markers.of_speaker, sorted(chosen)),
            frozenset(map(fold, names)),
        )

    def among(self, conversation_id: str, held: Sequence[StoredTurn]) -> list[StoredTurn]:
        return [each for each in held if self.picks is None or self.picks(conversation_id, each.turn)]


def preview(space: Space, selection: Selection) -> tuple[Forgetting, list[str]]:
    """What would go, and the keys of the aliases among it."""
    going: list[StoredTurn] = []
    whole: list[StoredConversation] = []
    touched: list[str] = []
    for conversation in space.conversations(selection.conversations).values():
        picked = selection.among(conversation.id, space.turns(conversation.key))
        going += picked
        if len(picked) == conversation.speakers.total():
            whole.append(conversation)
        else:
            touched.append(conversation.id)
    aliases = stored_aliases(space)
    if aliases and not selection.is_everything:
        gone = (
            _names_gone(space, {name for alias in aliases for name in alias.names}, going) | selection.names
        )
        aliases = [alias for alias in aliases if not gone.isdisjoint(map(fold, alias.names))]
    forgetting = Forgetting(
        conversations=tuple(sorted(conversation.id for conversation in whole)),
        turns=len(going),
        touched=tuple(sorted(touched)),
        aliases=len(aliases),
        attached=space.attached(going, [conversation.key for conversation in whole]),
    )
    return forgetting, [alias.key for alias in aliases]


def _names_gone(space: Space, names: set[str], going: Sequence[StoredTurn]) -> set[str]:
    """Those of `names`, folded, that the space has now and would not have without these turns."""
    spoken: Counter[str] = Counter()
    for conversation in space.all_conversations():
        for speaker, turns in conversation.speakers.items():
            spoken.update(dict.fromkeys(_callings(*speaker), turns))
    silenced = Counter(name for each in going for name in _callings(each.turn.speaker, each.turn.speaker_id))
    nodes = names_going(space, names, [each.key for each in going])
    return {
        name
        for name in map(fold, names)
        if (spoken[name] or name in nodes) and spoken[name] == silenced[name] and nodes.get(name, True)
    }


def _callings(speaker: str, speaker_id: str | None) -> set[str]:
    """The ways in which an alias can name a speaker."""
    return {fold(speaker), fold(speaker).partition(" ")[0], fold(f"{speaker} ({speaker_id})")}


def rewrite(space: Space, target: Target | None, pipeline: Pipeline, selection: Selection) -> None:
    """Removes the selected turns, and derives again those that are then out of date.

    Conversations that go whole need no models, and so no `target`.
    """
    keys: Iterable[str] = selection.conversations
    while keys:
        for key in keys:
            for conversation in space.conversations([key]).values():
                held = space.turns(key)
                going = selection.among(conversation.id, held)
                if target is None:
                    steps = [Step(each, None) for each in going]
                else:
                    gone = {each.key for each in going}
                    kept = [each.turn for each in held if each.key not in gone]
                    steps = target.planner(conversation.id).steps(held, kept)
                markers = tuple(selection.marks(conversation, [each.turn for each in going]))
                if steps:
                    pipeline.expect(sum(step.derives for step in steps))
                    pipeline.submit(
                        Change(key, conversation.id, conversation.revision, markers=markers), steps
                    )
        keys = sorted(pipeline.drain())
