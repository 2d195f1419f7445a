"""What must change for a stored conversation to become a wanted one. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from kgstore.graph.keys import Keys, digest
from kgstore.graph.write.records import Placement, Step, StoredTurn
from kgstore.language.extraction import CONTEXT
from kgstore.model import Turn

PAUSE = timedelta(minutes=30)
"""A silence that ends a sitting."""

_BEGINNING = datetime.min.replace(tzinfo=UTC)
_DEEP = 12
_MADE_ID = re.compile("[0-9a-f]{16}")
_TIME_DIGITS = 18
NO_TIME = "0" * _TIME_DIGITS


def time_key(moment: datetime) -> str:
    """Text that sorts as the instant does. A turn's place begins with it."""
    return f"{max((moment - _BEGINNING) // timedelta(microseconds=1), 0):0{_TIME_DIGITS}d}"


def identified(turns: Sequence[Turn], after: Iterable[Turn] = ()) -> list[Turn]:
    """`turns`, each with an id: its own, else a hash of its speaker, time and text and which repeat it is.

    One with no time that repeats one of `after` is a new turn.
    """
    taken = {turn.id for turn in after if turn.at is None} | {turn.id for turn in turns}
    repeats: Counter[str] = Counter()
    result = []
    for turn in turns:
        content = "" if turn.id else _wording(turn)
        while turn.id is None:
            repeats[content] += 1
            if (turn_id := _made_id(content, repeats[content])) not in taken:
                turn = turn.model_copy(update={"id": turn_id})
        result.append(turn)
    return result


def undated(turns: Iterable[Turn]) -> list[Turn]:
    """`turns` as they are read without a date: with no times, and with the ids that they then get."""
    return identified([turn.model_copy(update={"id": None, "at": None}) for turn in turns])


def came_without_id(turn: Turn) -> bool:
    """Whether its id is one that `identified` gives. A turn's tenth repeat, and later ones, are missed."""
    if not _MADE_ID.fullmatch(turn.id or ""):
        return False
    content = _wording(turn)
    return any(turn.id == _made_id(content, repeat) for repeat in range(1, 10))


def _wording(turn: Turn) -> str:
    return digest(turn.speaker, turn.at and time_key(turn.at), turn.text)


def _made_id(content: str, repeat: int) -> str:
    return digest(content, repeat)[:16]


def merged(stored: Iterable[Turn], arriving: Iterable[Turn]) -> list[Turn]:
    """The stored turns with the arriving ones, in order of arrival.

    An export never deletes. A new turn goes before the next stored turn that its export has too,
    else at the end.
    """
    known = {turn.id: turn for turn in stored}
    latest = dict(known)
    before: defaultdict[str | None, list[str | None]] = defaultdict(list)
    new: list[str | None] = []
    for turn in arriving:
        if turn.id in known:
            before[turn.id] += new
            new = []
        elif turn.id not in latest:
            new.append(turn.id)
        if turn.id not in latest or not _is_older(turn, latest[turn.id]):
            latest[turn.id] = turn
    order = [turn_id for anchor in known for turn_id in (*before.get(anchor, ()), anchor)]
    return [latest[turn_id] for turn_id in order + new]


def _is_older(turn: Turn, other: Turn) -> bool:
    return other.edited_at is not None and (turn.edited_at is None or turn.edited_at < other.edited_at)


Chains = Mapping[str | None, Sequence[StoredTurn]]
"""By thread, the last few turns that lead up to its next one, oldest first."""


def chain_to(key: str | None, turns: Mapping[str, StoredTurn]) -> list[StoredTurn]:
    """The turn with that key and those that it follows, as many as the next one is derived from."""
    chain: list[StoredTurn] = []
    while key and key in turns and len(chain) < CONTEXT:
        chain.insert(0, turns[key])
        key = turns[key].placement.follows
    return chain


class Planner:
    """Plans for one conversation. `version` stands for the extractor and the embedding model."""

    def __init__(self, keys: Keys, conversation_id: str, version: str) -> None:
        self._keys, self._conversation_id, self._version = keys, conversation_id, version

    def steps(self, stored: Sequence[StoredTurn], wanted: Sequence[Turn]) -> list[Step]:
        """The steps from the `stored` turns to `wanted`: moves, derivations, removals.

        Stopped anywhere after the moves, the stored turns are in order, and planning again gives
        the steps that are left. Removals come last, so that a `forget` that was cut short still
        finds what it was asked for.
        """
        return _steps(stored, self._laid_out(wanted, None, {}))

    def opening(self, wanted: Sequence[Turn]) -> Iterator[Step]:
        """The steps of a conversation that is not stored yet, each worked out when it is needed."""
        return (Step(None, new, context) for new, context in self._laid_out(wanted, None, {}))

    def appending(
        self,
        tail: Sequence[StoredTurn],
        arriving: Sequence[Turn],
        chain_of: Callable[[str | None, str], Sequence[StoredTurn]],
    ) -> list[Step] | None:
        """The steps that put new turns after or among `tail`, the last few stored, unless they come earlier.

        `chain_of` looks up the last turns of a thread, up to a place.
        """
        earliest = min((time_key(turn.at) for turn in arriving if turn.at), default=None)
        kept = [each for each in tail if earliest is None or each.placement.place[:_TIME_DIGITS] <= earliest]
        later = tail[len(kept) :]
        wanted = merged((each.turn for each in later), arriving)
        threads = set(map(_thread, wanted))
        if not kept or len(threads) > len(tail):
            return None
        place, chains = kept[-1].placement.place, {}
        for thread in threads:
            own = [each for each in kept if _thread(each.turn) == thread]
            chains[thread] = own[-CONTEXT:] if len(own) >= CONTEXT else chain_of(thread, place)
        return _steps(later, self._laid_out(wanted, place, chains))

    def correcting(self, near: Mapping[str, StoredTurn], old: StoredTurn, turn: Turn) -> list[Step] | None:
        """The steps that put `turn` in the place of `old`, unless it moves. `near` is around that."""
        if (turn.at, turn.thread) != (old.turn.at, old.turn.thread):
            return None
        (turn,) = merged([old.turn], [turn])
        wanted = {**near, old.key: replace(old, turn=turn)}
        steps = []
        for new in sorted(wanted.values(), key=lambda each: each.placement.place):
            if new.placement.place >= old.placement.place:
                context = tuple(each.turn for each in chain_to(new.placement.follows, wanted))
                derivation = digest(self._version, *map(_content, (new.turn, *context)))
                if derivation != new.derivation:
                    steps.append(Step(near[new.key], replace(new, derivation=derivation), context))
        return steps

    def _laid_out(
        self, turns: Sequence[Turn], after: str | None, chains: Chains
    ) -> Iterator[tuple[StoredTurn, tuple[Turn, ...]]]:
        """Each turn as it is to be stored `after` a place, with the turns before it in its thread."""
        # By turn id, and by thread: the latest turns of the chain that ends there, with their hashes.
        ending_at: dict[str | None, tuple[tuple[StoredTurn, str], ...]] = {}
        threads = {name: tuple((each, _content(each.turn)) for each in its) for name, its in chains.items()}
        replied_to = set(map(_thread, turns))
        for turn, place in _placed(turns, after):
            thread, key = _thread(turn), self._keys.turn(self._conversation_id, turn.id or "")
            chain = threads.get(thread) or ending_at.get(thread, ())
            content = _content(turn)
            derivation = digest(self._version, content, *(earlier for _, earlier in chain))
            new = StoredTurn(
                key, turn, _placement(key, turn, place, chain[-1][0] if chain else None), derivation
            )
            yield new, tuple(earlier.turn for earlier, _ in chain)
            threads[thread] = (*chain, (new, content))[-CONTEXT:]
            if turn.id in replied_to:
                ending_at[turn.id] = threads[thread]


def _steps(stored: Sequence[StoredTurn], wanted: Iterable[tuple[StoredTurn, tuple[Turn, ...]]]) -> list[Step]:
    old = {each.key: each for each in stored}
    moves, derivations = [], []
    for new, context in wanted:
        current = old.pop(new.key, None)
        if current and current.placement != new.placement:
            moves.append(Step(current, current := replace(current, placement=new.placement)))
        if not current or current.derivation != new.derivation:
            derivations.append(Step(current, new, context))
    return [*moves, *derivations, *(Step(gone, None) for gone in old.values())]


def _placed(turns: Sequence[Turn], after: str | None) -> Iterator[tuple[Turn, str]]:
    """`turns` by time, with their places. One with no time stays behind the turn that it came after."""
    time, rank = (after[:_TIME_DIGITS], int(after[_TIME_DIGITS + 1 :])) if after else (NO_TIME, -1)
    inherited = time
    times = [inherited := time_key(turn.at) if turn.at else inherited for turn in turns]
    for index in sorted(range(len(turns)), key=times.__getitem__):
        time, rank = times[index], rank + 1 if times[index] == time else 0
        yield turns[index], f"{time}.{rank:09d}"


def _thread(turn: Turn) -> str | None:
    """The turn that begins a thread also belongs to the talk around it."""
    return None if turn.thread == turn.id else turn.thread


def _placement(key: str, turn: Turn, place: str, previous: StoredTurn | None) -> Placement:
    if previous is None:
        return Placement(place, None, key, 0)
    # A thread is one sitting, however slowly it goes.
    if not _thread(turn) and turn.at and previous.turn.at and turn.at - previous.turn.at > PAUSE:
        return Placement(place, previous.key, key, 0)
    return Placement(
        place, previous.key, previous.placement.sitting, min(previous.placement.depth + 1, _DEEP)
    )


def _content(turn: Turn) -> str:
    return digest(turn.model_dump_json(exclude_defaults=True))
