"""`forget`: which turns go, what goes with them, and the markers that stay."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

from kgstore.errors import InputError, NotFoundError
from kgstore.graph.speaker_refs import SpeakerRef, accounts
from kgstore.graph.write.access import Access
from kgstore.graph.write.aliases import Alias, remove_aliases, stored_aliases
from kgstore.graph.write.records import Marker, StoredConversation, StoredTurn
from kgstore.graph.write.repair import damaged, repair
from kgstore.graph.write.space import Space
from kgstore.ingest import markers
from kgstore.ingest.aliases import aliases_going
from kgstore.ingest.destination import Destination
from kgstore.ingest.markers import Going
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.rewrite import rewrite
from kgstore.ingest.titles import title_without
from kgstore.language.terms import fold
from kgstore.model import Forgetting, Turn

_DELETED = "(deleted)"
"""For the id of a conversation whose node somebody has deleted."""


@dataclass(frozen=True)
class Selection:
    """Turns to forget."""

    holds: Callable[[StoredConversation], bool]
    """Whether a conversation may have some."""
    picks: Callable[[str, Turn], bool] | None = None
    """Whether a turn goes, given its conversation's id. Without it, those conversations go whole."""
    marks: Callable[[Going], Iterable[Marker]] | None = None
    """The markers for the turns that go from a conversation. Without it, nothing at all stays."""
    is_speaker: bool = False
    only: str | None = None
    """The id of the only conversation that may have some, which spares reading the others."""
    in_any_case: tuple[Marker, ...] = ()
    """The marker for what was named, which stays even if somebody has already deleted its node."""

    def keys(self, space: Space) -> list[str] | None:
        return [space.keys.conversation(self.only)] if self.only else None

    def candidates(self, space: Space) -> list[StoredConversation]:
        keys = self.keys(space)
        return list(space.conversations(keys).values()) if keys else space.all_conversations()

    def revised(
        self, conversation: StoredConversation, turns: Sequence[Turn]
    ) -> tuple[str | None, list[Turn]]:
        going = [turn for turn in turns if self.picks is None or self.picks(conversation.id, turn)]
        gone = {turn.id for turn in going}
        return title_without(conversation.title, turns, going), [
            turn for turn in turns if turn.id not in gone
        ]

    @classmethod
    def everything(cls) -> Self:
        return cls(lambda _: True)

    @classmethod
    def conversation(cls, space: Space, conversation_id: str, turn_id: str | None) -> Self:
        keys = space.keys
        key = keys.conversation(conversation_id)
        if space.conversation(conversation_id) is None and not damaged(space, [key]):
            raise NotFoundError(
                f'There is no conversation "{conversation_id}". `kgstore list` shows their ids.'
            )
        if turn_id is None:
            return cls(
                lambda _: True,
                marks=lambda going: [markers.of_conversation(keys, going)],
                only=conversation_id,
                in_any_case=(Marker(keys.forgotten_conversation(conversation_id)),),
            )
        if not space.has_any([keys.turn(conversation_id, turn_id)]) and not damaged(space, [key]):
            raise NotFoundError(
                f'Conversation "{conversation_id}" has no turn "{turn_id}". `kgstore ask` shows turns\' ids.'
            )
        return cls(
            lambda _: True,
            lambda _, turn: turn.id == turn_id,
            partial(markers.of_turns, keys),
            only=conversation_id,
            in_any_case=(Marker(keys.forgotten_turn(conversation_id, turn_id)),),
        )

    @classmethod
    def speaker(cls, space: Space, who: str) -> Self:
        """The turns of the speaker whose id, or else whose name, is `who`."""
        refs = [ref for conversation in space.all_conversations() for ref in conversation.speaker_refs]
        if not any(who == ref.id or fold(who) in _names(ref) for ref in refs):
            refs = [
                ref for orphan in _orphans(space, damaged(space), _DELETED) for ref in orphan.speaker_refs
            ]
        # Only a service's ids and addresses are trusted so far as to delete what was said under another name.
        cast = {
            ref: account if ref.service or "@" in ref.id else ref.by_name()
            for ref, account in accounts(refs).items()
        }
        chosen = _chosen(who, cast)
        names = sorted({ref.name for ref, account in cast.items() if account in chosen})
        # Under `--conversation`, a service's ids count only together with the name.
        marked = sorted(chosen | {ref.by_name() for ref, account in cast.items() if account in chosen})

        def is_chosen(ref: SpeakerRef) -> bool:
            return ref.by_id() in chosen or ref.by_name() in chosen

        return cls(
            lambda conversation: any(map(is_chosen, conversation.speaker_refs)),
            lambda conversation_id, turn: is_chosen(
                SpeakerRef.of(conversation_id, turn.speaker, turn.speaker_id)
            ),
            lambda going: [markers.of_speaker(space.keys, account, names, going) for account in marked],
            is_speaker=True,
        )


class Preview(NamedTuple):
    forgetting: Forgetting
    aliases: Sequence[Alias]
    markers: set[Marker]
    damaged: Sequence[str]
    """The keys of the conversations that must be repaired first."""


def preview(space: Space, selection: Selection) -> Preview:
    """What would go, and the markers that would stay."""
    broken = damaged(space, selection.keys(space))
    candidates = [*selection.candidates(space), *_orphans(space, broken, selection.only or _DELETED)]
    conversations = list(filter(selection.holds, candidates))
    access = space.access(conversation.key for conversation in conversations)
    going: dict[str, list[StoredTurn]] = {}
    whole: list[StoredConversation] = []
    touched: list[str] = []
    left = set(selection.in_any_case)
    for conversation in conversations:
        held, picks = space.turns(conversation.key), selection.picks
        positions = [n for n, each in enumerate(held) if picks is None or picks(conversation.id, each.turn)]
        if not positions:
            continue
        going[conversation.key] = [held[position] for position in positions]
        if is_whole := len(positions) == len(held):
            whole.append(conversation)
        else:
            touched.append(conversation.id)
        if selection.marks:
            standing = access.get(conversation.key, Access())
            its = Going(conversation.id, [each.turn for each in held], positions, standing)
            left.update(selection.marks(its), markers.of_revokes(space.keys, its) if is_whole else ())
    aliases = stored = stored_aliases(space)
    if selection.marks:
        aliases = aliases_going(space, stored, going, selection.is_speaker)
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
    return Preview(forgetting, aliases, left, broken)


def forget(
    space: Space, destination: Destination | None, pipeline: Pipeline, selection: Selection, seen: Preview
) -> None:
    """Markers come first, so that no other writer adds more of the same meanwhile."""
    # Its going tells other machines to drop what they have cached since the markers came.
    under_way = space.keys.key("forgetting")
    space.mark([*seen.markers, Marker(under_way)])
    remove_aliases(space, seen.aliases)  # Once the turns have gone, nothing points to them.
    if seen.damaged or not selection.marks:
        repair(space, seen.damaged)
    keys = [conversation.key for conversation in selection.candidates(space) if selection.holds(conversation)]
    rewrite(space, destination, pipeline, keys, selection.revised)
    if selection.marks:
        space.unmark(under_way)
    else:
        space.sweep()


def _orphans(space: Space, broken: Sequence[str], conversation_id: str) -> Iterator[StoredConversation]:
    """Stand-ins for those of the `broken` conversations whose turns have outlived their node."""
    for key in sorted(set(broken) - space.conversations(broken).keys()):
        orphan = StoredConversation(key, conversation_id)
        for turn in space.turns(key):
            orphan.count(turn, 1)
        yield orphan


def _chosen(who: str, cast: Mapping[SpeakerRef, SpeakerRef]) -> set[SpeakerRef]:
    """The accounts that `who` means. `cast` has each speaker's."""
    with_id = {account for account in cast.values() if account.id == who}
    if with_id and "@" in who:  # An address means all who have sent from it.
        return {SpeakerRef("", who, ""), *with_id}
    if len(with_id) > 1:
        names = sorted({ref.name for ref, account in cast.items() if account in with_id})
        raise InputError(f'Several speakers have the id "{who}". Pass a name: {_some(names)}.')
    chosen = with_id or {account for ref, account in cast.items() if fold(who) in _names(ref)}
    if not chosen:
        raise NotFoundError(f'Nobody called "{who}" speaks in this space. `kgstore list` shows the speakers.')
    known = [account for account in chosen if account.id]
    if len({account.service for account in known}) < len(known):
        raise InputError(
            f'{len(known)} different speakers are called "{who}". '
            f"Pass the id of the one you mean to --speaker: {_some(sorted(account.id for account in known))}."
        )
    return chosen


def _names(speaker_ref: SpeakerRef) -> tuple[str, str]:
    """With and without a handle, as in `Ana Ruiz (@bunny)`."""
    return fold(speaker_ref.name), fold(speaker_ref.name.partition(" (@")[0])


def _some(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
