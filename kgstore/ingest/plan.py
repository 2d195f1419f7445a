"""Works out the steps that turn a stored conversation into a wanted one. It runs no query."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from kgstore.graph.keys import Keys, digest
from kgstore.graph.readings import Readings, all_held_in, readings_text, turn_hash
from kgstore.graph.write.records import Placement, Step, StoredTurn
from kgstore.language.extraction import CONTEXT
from kgstore.model import Turn

_PAUSE = timedelta(minutes=30)
"""A longer silence ends a sitting."""
_MAX_DEPTH = 12
_BEGINNING = datetime.min.replace(tzinfo=UTC)
_TIME_DIGITS = 18
NO_TIME = "0" * _TIME_DIGITS

TurnInContext = tuple[StoredTurn, tuple[Turn, ...]]
"""A turn as it is to be stored, and the few turns before it in its thread."""


def time_key(moment: datetime) -> str:
    """Text that sorts as the instant does. A turn's place begins with it."""
    return f"{max((moment - _BEGINNING) // timedelta(microseconds=1), 0):0{_TIME_DIGITS}d}"


def newest_time(turns: Iterable[Turn]) -> str:
    return max((time_key(turn.at) for turn in turns if turn.at), default=NO_TIME)


def merged(stored: Iterable[Turn], arriving: Iterable[Turn]) -> list[Turn]:
    """The stored turns together with the arriving ones, in order of arrival.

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


def chain_to(key: str | None, turns: Mapping[str, StoredTurn]) -> list[StoredTurn]:
    """The turn with `key` and the turns before it, oldest first: the context of the turn that follows it."""
    chain: list[StoredTurn] = []
    while key and key in turns and len(chain) < CONTEXT:
        chain.insert(0, turns[key])
        key = turns[key].placement.follows
    return chain


class Planner:
    """Plans for one conversation. `version` stands for the extractor and the embedding model."""

    def __init__(self, keys: Keys, conversation_id: str, version: str) -> None:
        self._keys, self._conversation_id, self._version = keys, conversation_id, version

    def steps(
        self,
        stored: Sequence[StoredTurn],
        wanted: Sequence[Turn],
        readings: Mapping[str, Readings] | None = None,
    ) -> list[Step]:
        """The steps from the `stored` turns to `wanted`: moves, then derivations, then removals.

        If the work stops anywhere after the moves, the stored turns are in order, and planning again gives
        the steps that are left. Removals come last, so that a `forget` that was cut short still
        finds what it was asked for. `readings`, by turn key, take the place of those that are stored.
        """
        standing = _standing(_readings_of(stored) if readings is None else readings, wanted)
        return _steps(stored, self._laid_out(wanted, None, {}, standing))

    def steps_to_create(self, wanted: Sequence[Turn]) -> Iterator[Step]:
        """Yields the steps of a conversation that is not stored yet, lazily."""
        return (Step(None, new, context) for new, context in self._laid_out(wanted, None, {}, {}))

    def steps_to_append(
        self,
        tail: Sequence[StoredTurn],
        arriving: Sequence[Turn],
        fetch_chain: Callable[[str | None, str], Sequence[StoredTurn]],
    ) -> list[Step] | None:
        """The steps that put new turns after or among `tail`, the last few stored. None if they come earlier.

        `fetch_chain` looks up the last turns of a thread, up to a place.
        """
        earliest = min((time_key(turn.at) for turn in arriving if turn.at), default=None)
        kept = [old for old in tail if earliest is None or old.placement.place[:_TIME_DIGITS] <= earliest]
        later = tail[len(kept) :]
        wanted = merged((old.turn for old in later), arriving)
        threads = set(map(_thread, wanted))
        if not kept or len(threads) > len(tail):
            return None
        place, chains = kept[-1].placement.place, {}
        for thread in threads:
            in_thread = [old for old in kept if _thread(old.turn) == thread]
            chains[thread] = in_thread[-CONTEXT:] if len(in_thread) >= CONTEXT else fetch_chain(thread, place)
        return _steps(later, self._laid_out(wanted, place, chains, _readings_of(later)))

    def steps_to_edit(self, near: Mapping[str, StoredTurn], old: StoredTurn, turn: Turn) -> list[Step] | None:
        """The steps that replace `old` with `turn`, given the turns `near` it. None if it would move."""
        if (turn.at, turn.thread) != (old.turn.at, old.turn.thread):
            return None
        (turn,) = merged([old.turn], [turn])
        wanted = {**near, old.key: replace(old, turn=turn)}
        affected = [key for key in wanted if wanted[key].placement.place >= old.placement.place]
        return self._steps_in_place(near, wanted, affected)

    def steps_to_enrich(self, near: Mapping[str, StoredTurn], readings: Mapping[str, Readings]) -> list[Step]:
        """The steps that give the turns with these keys their `readings`, given the turns `near` them."""
        wanted = {**near, **{key: replace(near[key], readings=readings[key]) for key in readings}}
        return self._steps_in_place(near, wanted, readings)

    def _steps_in_place(
        self, near: Mapping[str, StoredTurn], wanted: Mapping[str, StoredTurn], affected: Iterable[str]
    ) -> list[Step]:
        steps = []
        for new in sorted(map(wanted.__getitem__, affected), key=lambda stored: stored.placement.place):
            context = tuple(earlier.turn for earlier in chain_to(new.placement.follows, wanted))
            derivation = self._derivation(map(_content, (new.turn, *context)), new.readings)
            if derivation != new.derivation:
                steps.append(Step(near[new.key], replace(new, derivation=derivation), context))
        return steps

    def _derivation(self, contents: Iterable[str], readings: Readings) -> str:
        return digest(self._version, *contents, *([readings_text(readings)] if readings else ()))

    def _laid_out(
        self,
        turns: Sequence[Turn],
        after: str | None,
        chains: Mapping[str | None, Sequence[StoredTurn]],
        readings: Mapping[str, Readings],
    ) -> Iterator[TurnInContext]:
        """Places `turns` after the place `after`. `chains` has the last turns of each thread up to there."""
        # By turn id, and by thread: the last few turns up to there, with the hashes of their contents.
        ending_at: dict[str | None, tuple[tuple[StoredTurn, str], ...]] = {}
        threads = {name: tuple((old, _content(old.turn)) for old in chain) for name, chain in chains.items()}
        replied_to = set(map(_thread, turns))
        for turn, place in _with_places(turns, after):
            thread, key = _thread(turn), self._keys.turn(self._conversation_id, turn.id or "")
            chain = threads.get(thread) or ending_at.get(thread, ())
            content, read = _content(turn), readings.get(key, ())
            derivation = self._derivation([content, *(earlier for _, earlier in chain)], read)
            placement = _placement(key, turn, place, chain[-1][0] if chain else None)
            new = StoredTurn(key, turn, placement, derivation, readings=read)
            yield new, tuple(earlier.turn for earlier, _ in chain)
            threads[thread] = (*chain, (new, content))[-CONTEXT:]
            if turn.id in replied_to:
                ending_at[turn.id] = threads[thread]


def _steps(stored: Sequence[StoredTurn], wanted: Iterable[TurnInContext]) -> list[Step]:
    unmatched = {old.key: old for old in stored}
    moves, derivations = [], []
    for new, context in wanted:
        current = unmatched.pop(new.key, None)
        if current and current.placement != new.placement:
            moves.append(Step(current, current := replace(current, placement=new.placement)))
        if not current or current.derivation != new.derivation:
            derivations.append(Step(current, new, context))
    # An edit comes after the readings that it undoes, so that no kill leaves them with the old text gone.
    derivations.sort(key=lambda step: not step.drops_reading or step.changes_turn)
    return [*moves, *derivations, *(Step(old, None) for old in unmatched.values())]


def _readings_of(stored: Iterable[StoredTurn]) -> dict[str, Readings]:
    return {old.key: old.readings for old in stored if old.readings}


def _standing(readings: Mapping[str, Readings], turns: Sequence[Turn]) -> dict[str, Readings]:
    """Leaves out each reading whose request held a turn that is not among `turns`, as it was then."""
    requests = {reading.held for of_turn in readings.values() for reading in of_turn}
    hashes = set(map(turn_hash, turns)) if requests else set()
    intact = {held for held in requests if all_held_in(held, hashes)}
    return {key: tuple(reading for reading in readings[key] if reading.held in intact) for key in readings}


def _with_places(turns: Sequence[Turn], after: str | None) -> Iterator[tuple[Turn, str]]:
    """Yields the turns by time, with their places. An untimed turn stays behind the one that it followed."""
    time, rank = (after[:_TIME_DIGITS], int(after[_TIME_DIGITS + 1 :])) if after else (NO_TIME, -1)
    inherited = time
    times = [inherited := time_key(turn.at) if turn.at else inherited for turn in turns]
    for index in sorted(range(len(turns)), key=times.__getitem__):
        time, rank = times[index], rank + 1 if times[index] == time else 0
        yield turns[index], f"{time}.{rank:09d}"


def _thread(turn: Turn) -> str | None:
    """The turn that begins a thread counts as part of the talk outside threads."""
    return None if turn.thread == turn.id else turn.thread


def _placement(key: str, turn: Turn, place: str, previous: StoredTurn | None) -> Placement:
    if previous is None:
        return Placement(place, None, key, 0)
    # A thread is one sitting, however slowly it goes.
    if not _thread(turn) and turn.at and previous.turn.at and turn.at - previous.turn.at > _PAUSE:
        return Placement(place, previous.key, key, 0)
    depth = min(previous.placement.depth + 1, _MAX_DEPTH)
    return Placement(place, previous.key, previous.placement.sitting, depth)


def _content(turn: Turn) -> str:
    return digest(turn.model_dump_json(exclude_defaults=True))
