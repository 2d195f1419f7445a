"""Cuts changes into batches, has them derived side by side, and commits them in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Self

from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.batch import Receipt
from kgstore.graph.write.records import Change, Derived, Step, StoredTurn
from kgstore.graph.write.space import Space
from kgstore.inference.models import Models
from kgstore.ingest.derivers import Deriver, ExecutorDeriver, ProcessDeriver, Results
from kgstore.model import Turn
from kgstore.progress import Advance

BATCH = 1_000
"""Turns in a transaction. Long ones count for several."""
_JOB = 250
"""Turns that one core derives at a time, counted likewise."""
_CHARACTERS_A_TURN = 500

Plan = tuple[Change, Iterable[Step]]
_Wanted = tuple[StoredTurn, tuple[Turn, ...]]
"""A turn to derive, with those before it."""


class _Deriving(NamedTuple):
    """What a batch is waiting for."""

    ready: dict[str, Derived]
    jobs: list[tuple[list[str], Results]]
    """Each with the keys of its turns."""

    def result(self) -> dict[str, Derived]:
        """By turn key."""
        results = (zip(keys, wait(), strict=True) for keys, wait in self.jobs)
        return self.ready | {key: derived for pairs in results for key, derived in pairs}


class Pipeline:
    """Use in a `with` block, and `drain` before leaving it: leaving abandons what is not committed."""

    def __init__(
        self,
        space: Space,
        models: Models,
        model: EmbeddingModel | None,
        advance: Advance,
        executor: Executor | None = None,
    ) -> None:
        self.receipt = Receipt()
        """What has been committed so far."""
        self._space, self._model, self._advance = space, model, advance
        self._deriver: Deriver = (
            ExecutorDeriver(executor, models.cache, model)
            if executor and model
            else ProcessDeriver(models, model, self._go_on)
        )
        self._batch: list[Change] = []
        self._weight = self._queued = 0
        self._writing = ThreadPoolExecutor(1)
        self._in_flight: deque[tuple[set[str], Future[None]]] = deque()
        """The keys of each batch's conversations, and its commit."""
        self._spare: dict[str, Derived] = {}
        """By derivation hash: what was derived for changes that met a conflict, and will be planned again."""
        self._stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True
        self._deriver.close()
        self._writing.shutdown(cancel_futures=True)

    def expect(self, turns: int) -> None:
        """Tells that at least so many turns are to be derived, beside those submitted so far."""
        self._deriver.expect(self._queued + turns)

    def submit(self, change: Change, steps: Iterable[Step]) -> None:
        """Queues `change` with these steps, and waits while the queue is full."""
        self._queue(_pieces(change, steps, BATCH))

    def insist(self, key: str, plan: Callable[[], Plan | None]) -> None:
        """`submit` after a conflict. The conversation is locked while `plan` runs and its first turns go in.

        So each attempt stores something, however busy the conversation is.
        """
        pieces: Iterator[tuple[Change, int]] = iter(())

        def first() -> tuple[list[Change], dict[str, Derived]]:
            nonlocal pieces
            pieces = _pieces(*planned, min(_JOB, BATCH)) if (planned := plan()) else iter(())
            batch = [piece for piece, _ in islice(pieces, 1)]
            self._keep(batch, derived := self._derive(batch).result())  # The transaction may begin again.
            return batch, derived

        self._wait()
        self._record(self._space.apply(first, self._model, self._go_on, [key]))
        self._queue(pieces)

    def drain(self) -> set[str]:
        """Waits until all is committed. Returns the keys of the conversations to plan again."""
        self._wait()
        conflicts, self.receipt.conflicts = self.receipt.conflicts, set()
        if not conflicts:
            self._spare.clear()
        return conflicts

    def unfinished(self) -> set[str]:
        """The keys of the conversations that are still to be committed, or to be planned again."""
        while self._in_flight and self._in_flight[0][1].done():
            self._in_flight.popleft()[1].result()
        waiting = {change.key for change in self._batch}
        return waiting.union(self.receipt.conflicts, *(keys for keys, _ in self._in_flight))

    def _queue(self, pieces: Iterable[tuple[Change, int]]) -> None:
        for piece, weight in pieces:
            if self._batch and (self._weight + weight > BATCH or self._batch[-1].key == piece.key):
                self._flush()
            self._batch.append(piece)
            self._weight += weight
            self._queued += sum(step.derives for step in piece.steps)

    def _wait(self) -> None:
        self._flush()
        while self._in_flight:
            self._in_flight.popleft()[1].result()

    def _flush(self) -> None:
        batch, self._batch, self._weight = self._batch, [], 0
        if batch:
            commit = self._writing.submit(self._write, batch, self._derive(batch))
            self._in_flight.append(({change.key for change in batch}, commit))
        while len(self._in_flight) > self._deriver.batches:
            self._in_flight.popleft()[1].result()

    def _derive(self, batch: list[Change]) -> _Deriving:
        wanted = list(_deriving(change for change in batch if change.key not in self.receipt.conflicts))
        ready = {new.key: self._spare[new.derivation] for new, _ in wanted if new.derivation in self._spare}
        jobs = [
            ([new.key for new, _ in job], self._deriver.submit([(new.turn, context) for new, context in job]))
            for job in _jobs(each for each in wanted if each[0].key not in ready)
        ]
        return _Deriving(ready, jobs)

    def _go_on(self) -> None:
        if self._stopped:
            raise CancelledError

    def _write(self, batch: list[Change], deriving: _Deriving) -> None:
        if self._stopped:
            return
        try:
            derived = deriving.result()
            changes = [change for change in batch if change.key not in self.receipt.conflicts]
            if changes and not self._stopped:
                # A name that loses an edge may have to go, which takes the whole space.
                retracts = any(step.retracts for change in changes for step in change.steps)
                locked = None if retracts else [change.key for change in changes]
                self._record(self._space.apply(lambda: (changes, derived), self._model, self._go_on, locked))
        except BaseException:
            self._stopped = True  # The batches behind this one would each wait for the same failure.
            raise
        self._keep((change for change in batch if change.key in self.receipt.conflicts), derived)

    def _keep(self, changes: Iterable[Change], derived: dict[str, Derived]) -> None:
        self._spare |= {
            new.derivation: derived[new.key] for new, _ in _deriving(changes) if new.key in derived
        }

    def _record(self, receipt: Receipt) -> None:
        self.receipt.add(receipt)
        self._advance(receipt.turns + receipt.removed)


def _deriving(changes: Iterable[Change]) -> Iterator[_Wanted]:
    return ((step.new, step.context) for each in changes for step in each.steps if step.new and step.derives)


def _weight(stored: StoredTurn) -> int:
    return 1 + min(len(stored.turn.text) // _CHARACTERS_A_TURN, BATCH)


def _jobs(wanted: Iterable[_Wanted]) -> Iterator[list[_Wanted]]:
    job: list[_Wanted] = []
    weight = 0
    for each in wanted:
        job.append(each)
        if (weight := weight + _weight(each[0])) >= _JOB:
            yield job
            job, weight = [], 0
    if job:
        yield job


def _pieces(change: Change, planned: Iterable[Step], first: int) -> Iterator[tuple[Change, int]]:
    """`change` as changes that fit a transaction, each planned against the revision that the last leaves.

    Moves weigh nothing, so all of them go in the `first`: a conversation is never half in order.
    """
    steps: list[Step] = []
    weight, most = 0, first
    for step in planned:
        if weight >= most:
            yield replace(change, steps=tuple(steps), is_last=False), weight
            change = change.sequel(steps)
            steps, weight, most = [], 0, BATCH
        steps.append(step)
        if step.new is None:
            weight += 1
        elif step.derives:
            weight += _weight(step.new)
    yield replace(change, steps=tuple(steps)), max(weight, 1)
