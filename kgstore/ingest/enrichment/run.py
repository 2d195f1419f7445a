"""One run of `enrich`: it sends windows within the budget, stores their replies, and judges the model."""

from collections import Counter
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

from kgstore.errors import ContextError, EnrichError, InputError, ModelError, RefusalError, ReplyError
from kgstore.index import Filter
from kgstore.ingest.enrichment.items import CheckedReply, Items
from kgstore.ingest.enrichment.requests import Requests
from kgstore.ingest.enrichment.saving import save
from kgstore.ingest.enrichment.windows import Window
from kgstore.ingest.writer import SpaceWriter
from kgstore.llm.budget import DEFAULT_BUDGET
from kgstore.llm.client import LanguageModel, open_model
from kgstore.model import Enrichment
from kgstore.progress import Advance
from kgstore.settings import Settings

_MIN_FAILURES = 3
"""A run stops early only after so many windows have failed, so that one odd text does not stop it."""


def enrich(
    writer: SpaceWriter,
    settings: Settings,
    only: Filter,
    *,
    dry_run: bool,
    fresh: bool,
    max_tokens: int | None,
) -> Enrichment:
    if max_tokens is not None and max_tokens < 1:
        raise InputError(f"max_tokens is {max_tokens}. Give a positive number, or none for no limit.")
    if dry_run:
        budget = DEFAULT_BUDGET.unless_set(settings)
        return _estimate(Requests(writer.space, only, fresh, lambda: budget), max_tokens)
    with open_model(settings) as model:
        if model is None:
            raise InputError("Enriching needs a language model. Set KGSTORE_LLM_URL to its endpoint.")
        requests = Requests(writer.space, only, fresh, lambda: model.budget)
        with writer.progress("Enriching turns", None) as advance:
            return _Run(writer, model, requests, max_tokens, advance).run()


def _estimate(requests: Requests, max_tokens: int | None) -> Enrichment:
    windows = tokens = 0
    for cost in map(requests.tokens, requests.windows()):
        if max_tokens is not None and tokens + cost > max_tokens:
            return Enrichment(windows=windows, requests=windows, tokens=tokens, complete=False)
        windows, tokens = windows + 1, tokens + cost
    return Enrichment(windows=windows, requests=windows, tokens=tokens)


class _Run:
    """Only the requests run in threads. A reply is stored before another is asked for in its place."""

    def __init__(
        self,
        writer: SpaceWriter,
        model: LanguageModel,
        requests: Requests,
        max_tokens: int | None,
        advance: Advance,
    ) -> None:
        self._model, self._requests, self._max_tokens, self._advance = model, requests, max_tokens, advance
        self._writer, self._embedder = writer, writer.current_embedder()
        self._replies: SimpleQueue[tuple[Window, Items | BaseException]] = SimpleQueue()
        self._reserved: dict[int, int] = {}
        """The most tokens that each request under way can use, by the identity of its window."""
        self._counts: Counter[str] = Counter()
        self._passed = self._failed = 0
        self._held_back: list[CheckedReply] = []
        """Failed and empty replies, which count as read only if the model does not turn out too weak."""
        self._complete = True
        self._fault: ModelError | None = None
        """An error that ends the run."""
        self._errors: list[ReplyError] = []
        """Errors that each leave one window unread."""

    def run(self) -> Enrichment:
        # Not an executor, whose threads would make Ctrl-C wait for the requests under way.
        with ThreadPool(self._model.settings.llm_concurrency) as pool:
            while self._requests.conversations and self._send_all(pool):
                pass
        is_weak = self._failed > self._passed
        for reply in () if is_weak else self._held_back:
            self._save(reply)
        usage = self._model.usage
        problem = self._problem(is_weak)
        complete = self._complete and not problem
        summary = Enrichment(**self._counts, requests=usage.requests, tokens=usage.tokens, complete=complete)
        if problem:
            raise EnrichError(problem, summary)
        return summary

    def _send_all(self, pool: ThreadPool) -> bool:
        """Returns once no request is under way, with whether the run may go on."""
        for window in self._requests.windows():
            cost = self._requests.tokens(window)
            if self._reserved and not self._can_afford(cost):
                self._requests.put_back(window)  # The replies may well cost less than was reserved.
                break
            if not self._can_afford(cost):
                self._complete = False
                return False
            self._writer.models.extractor()  # If it cannot be loaded, nothing should be paid for.
            self._reserved[id(window)] = cost + self._model.budget.output
            self._send(pool, window)
            if len(self._reserved) == self._model.settings.llm_concurrency:
                self._receive()
            if self._must_stop:
                break
        while self._reserved:
            self._receive()
        return not self._must_stop

    def _can_afford(self, cost: int) -> bool:
        committed = self._model.usage.tokens + sum(self._reserved.values())
        return self._max_tokens is None or committed + cost <= self._max_tokens

    @property
    def _must_stop(self) -> bool:
        return bool(self._fault) or self._failed >= max(_MIN_FAILURES, self._passed + 1)

    def _send(self, pool: ThreadPool, window: Window) -> None:
        def deliver(outcome: Items | BaseException) -> None:
            self._replies.put((window, outcome))

        arguments = self._requests.prompt, self._requests.data(window), Items
        pool.apply_async(self._model.request, arguments, callback=deliver, error_callback=deliver)

    def _receive(self) -> None:
        window, reply = self._replies.get()
        del self._reserved[id(window)]
        if isinstance(reply, ContextError):
            self._requests.put_back(window)
        elif isinstance(reply, ReplyError):
            self._errors.append(reply)
            self._failed += not isinstance(reply, RefusalError)
        elif isinstance(reply, ModelError):
            self._fault = self._fault or reply
        elif isinstance(reply, BaseException):
            raise reply
        else:
            checked = CheckedReply(window, reply)
            self._counts["dropped"] += checked.dropped
            self._passed += checked.passed
            self._failed += checked.failed
            if checked.passed:
                self._save(checked)
            else:
                self._held_back.append(checked)
            while self._held_back and self._passed > self._failed:
                self._save(self._held_back.pop())

    def _save(self, reply: CheckedReply) -> None:
        # That there is nothing to extract is believed only of a model that has found something elsewhere.
        is_proven = self._passed > self._failed or reply.window.continues_enriched
        is_trusted = reply.passed or (is_proven and not reply.failed)
        readings = reply.readings(is_trusted=is_trusted)
        if not save(self._writer, self._embedder, reply.window, readings):
            self._complete = False
            return
        self._counts["windows"] += 1
        self._counts["left_to_rules"] += not is_trusted
        self._counts["assertions"] += sum(len(reading.assertions or ()) for reading in readings.values())
        self._advance(len(readings))

    def _problem(self, is_weak: bool) -> str | None:
        if self._fault:
            return f"{self._fault} What was read is stored."
        if is_weak and any(reply.failed for reply in self._held_back):
            return (
                f"The model is too weak for this: in {self._failed} of {self._failed + self._passed} "
                "windows, most of what it wrote was not in the turns that it cited. The rules' assertions "
                "stay there. Choose a larger KGSTORE_LLM_MODEL."
            )
        if self._errors:
            weak = " The model may be too weak for this, and the rules' assertions stay." * is_weak
            return f"{self._errors[-1]} Windows left unread: {len(self._errors)}.{weak}"
        return None
