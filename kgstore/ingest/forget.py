"""`forget`: which turns go, what goes with them, and the markers that stay."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from kgstore.errors import InputError, NotFoundError
from kgstore.graph.voices import Voice, accounts
from kgstore.graph.write.access import Access
from kgstore.graph.write.aliases import Alias, remove_aliases, stored_aliases
from kgstore.graph.write.records import Marker, StoredConversation, StoredTurn
from kgstore.graph.write.space import Space
from kgstore.ingest import markers
from kgstore.ingest.aliases import aliases_going
from kgstore.ingest.destination import Destination
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.rewrite import Picks, rewrite
from kgstore.language.terms import fold
from kgstore.model import Forgetting, Turn


@dataclass(frozen=True)
class Selection:
    """Turns to forget."""

    holds: Callable[[StoredConversation], bool]
    """Whether a conversation may have some."""
    picks: Picks | None = None
    """Without it, those conversations go whole."""
    marks: Callable[[str, Sequence[Turn], Access], Sequence[Marker]] | None = None
    """The markers for the turns that go from a conversation. Without it, nothing at all stays."""
    is_speaker: bool = False
    only: str | None = None
    """The key of the one conversation that `holds` is true of, which spares reading the others."""

    def candidates(self, space: Space) -> list[StoredConversation]:
        return list(space.conversations([self.only]).values()) if self.only else space.all_conversations()

    @classmethod
    def everything(cls) -> Self:
        return cls(lambda _: True)

    @classmethod
    def conversation(cls, space: Space, conversation_id: str, turn_id: str | None) -> Self:
        keys = space.keys
        if space.conversation(conversation_id) is None:
            raise NotFoundError(
                f'There is no conversation "{conversation_id}". `kgstore list` shows their ids.'
            )
        if turn_id is None:
            return cls(
                lambda each: each.id == conversation_id,
                marks=lambda *given: [markers.of_conversation(keys, *given)],
                only=keys.conversation(conversation_id),
            )
        if not space.has_any([keys.turn(conversation_id, turn_id)]):
            raise NotFoundError(
                f'Conversation "{conversation_id}" has no turn "{turn_id}". `kgstore ask` shows turns\' ids.'
            )
        return cls(
            lambda each: each.id == conversation_id,
            lambda _, turn: turn.id == turn_id,
            lambda _, turns, __: [markers.of_turn(keys, conversation_id, turn) for turn in turns],
            only=keys.conversation(conversation_id),
        )

    @classmethod
    def speaker(cls, space: Space, who: str) -> Self:
        """The turns of the speaker whose id, or else whose name, is `who`."""
        voices = [voice for conversation in space.all_conversations() for voice in conversation.voices]
        # Only a service's own ids are trusted so far as to delete what was said under another name.
        cast = {voice: each if voice.service else voice.by_name() for voice, each in accounts(voices).items()}
        with_id = {each for each in cast.values() if each.id == who}
        chosen = with_id or {each for voice, each in cast.items() if fold(who) in _names(voice)}
        if not chosen:
            raise NotFoundError(
                f'Nobody called "{who}" speaks in this space. `kgstore list` shows the speakers.'
            )
        names = sorted({voice.name for voice, each in cast.items() if each in chosen})
        if len(with_id) > 1:
            raise InputError(f'Several speakers have the id "{who}". Pass a name: {_some(names)}.')
        ids = [each for each in chosen if each.id]
        if len({each.service for each in ids}) < len(ids):
            raise InputError(
                f'{len(ids)} different speakers are called "{who}". '
                f"Pass the id of the one you mean to --speaker: {_some(sorted(each.id for each in ids))}."
            )
        left = [markers.of_speaker(space.keys, each, names) for each in sorted(chosen)]

        def is_chosen(voice: Voice) -> bool:
            return voice.by_id() in chosen or voice.by_name() in chosen

        return cls(
            lambda conversation: any(map(is_chosen, conversation.voices)),
            lambda conversation_id, turn: is_chosen(Voice.of(conversation_id, turn.speaker, turn.speaker_id)),
            lambda *_: left,
            is_speaker=True,
        )


class Preview(NamedTuple):
    forgetting: Forgetting
    aliases: Sequence[Alias]
    markers: set[Marker]


def preview(space: Space, selection: Selection) -> Preview:
    """What would go, and the markers that would stay."""
    aliases = stored = stored_aliases(space)
    # Whether an alias goes depends on all that its reader may read.
    conversations = space.all_conversations() if stored else selection.candidates(space)
    access = space.access(each.key for each in conversations)
    going: dict[str, list[StoredTurn]] = {}
    whole: list[StoredConversation] = []
    touched: list[str] = []
    left: set[Marker] = set()
    for conversation, picked in _picked(space, selection, conversations):
        going[conversation.key] = picked
        given = conversation.id, [each.turn for each in picked], access.get(conversation.key, Access())
        if is_whole := len(picked) >= conversation.speakers.total():
            whole.append(conversation)
        else:
            touched.append(conversation.id)
        if selection.marks:
            left.update(selection.marks(*given), markers.of_revokes(space.keys, *given) if is_whole else ())
    if selection.marks:
        aliases = aliases_going(space, stored, conversations, access, going, selection.is_speaker)
    pairs, removed = {alias.pair for alias in aliases}, set(aliases)
    turns = [each for picked in going.values() for each in picked]
    forgetting = Forgetting(
        conversations=tuple(sorted(conversation.id for conversation in whole)),
        turns=len(turns),
        touched=tuple(sorted(touched)),
        aliases=len(pairs),
        aliases_kept=tuple(
            sorted({each.names for each in stored if each.pair in pairs and each not in removed})
        ),
        attached=space.attached(turns, [conversation.key for conversation in whole]),
    )
    return Preview(forgetting, aliases, left)


def forget(
    space: Space, destination: Destination | None, pipeline: Pipeline, selection: Selection, seen: Preview
) -> None:
    """Markers come first, so that no other writer adds more of the same meanwhile."""
    # Its going tells other machines to drop what they have cached since the markers came.
    under_way = space.keys.key("forgetting")
    space.mark([*seen.markers, Marker(under_way)])
    remove_aliases(space, seen.aliases)  # Once the turns have gone, nothing points to them.
    keys = [conversation.key for conversation in selection.candidates(space) if selection.holds(conversation)]
    rewrite(space, destination, pipeline, keys, selection.picks or (lambda *_: True))
    if selection.marks:
        space.unmark(under_way)
    else:
        space.sweep()


def _picked(
    space: Space, selection: Selection, conversations: Sequence[StoredConversation]
) -> Iterator[tuple[StoredConversation, list[StoredTurn]]]:
    for conversation in filter(selection.holds, conversations):
        held, picks = space.turns(conversation.key), selection.picks
        if picked := [each for each in held if picks is None or picks(conversation.id, each.turn)]:
            yield conversation, picked


def _names(voice: Voice) -> tuple[str, str]:
    """With and without a handle, as in `Ana Ruiz (@bunny)`."""
    return fold(voice.name), fold(voice.name.partition(" (@")[0])


def _some(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
