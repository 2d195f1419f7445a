"""`View`: everything that can be read, as some readers may read it."""

from collections.abc import Callable
from datetime import date
from typing import get_args

from kgstore.errors import InputError
from kgstore.graph.records import moment_from
from kgstore.graph.view import ViewReads
from kgstore.language.embedding import Embedder
from kgstore.model import Answer, Listing, Method, Profile, Stats, well_formed
from kgstore.recall.ask import ask
from kgstore.recall.profile import profile
from kgstore.recall.question import understand
from kgstore.settings import Settings

MAX_K = 1_000


class View:
    """What a set of readers may read, from `Store.view` or `Store.owner_view`.

    Grants are looked up on every call, so a view may be kept for as long as its store is open.
    """

    def __init__(
        self, reads: Callable[[date | None], ViewReads], embedder: Callable[[], Embedder], settings: Settings
    ) -> None:
        self._reads, self._embedder, self._settings = reads, embedder, settings

    def ask(
        self,
        question: str,
        *,
        method: Method = "fused",
        k: int = 10,
        at: date | None = None,
        me: str | None = None,
        explain: bool = False,
    ) -> Answer:
        """The answer to `question`, with at most `k` turns as evidence.

        With `at`, only what had been said by the end of that day counts. `me` is who "I" is.
        `explain` adds each turn's signals and the assertions that led to it.
        """
        if method not in get_args(Method):
            raise InputError(f'There is no method "{method}". Choose one of {", ".join(get_args(Method))}.')
        if not 1 <= k <= MAX_K:
            raise InputError(f"k is {k}. It must be between 1 and {MAX_K:,}.")
        at = at and date(at.year, at.month, at.day)
        reads = self._reads(at)
        me = me or self._settings.me or ("me" if reads.readers is None else None)
        return ask(reads, understand(reads, question, me), self._embedder, method, k, explain)

    def show(self, name: str, *, limit: int = 100) -> Profile:
        """What is known of `name`, by relation: its `limit` best attested assertions."""
        return profile(self._reads(None), well_formed(name), limit)

    def conversations(self) -> list[Listing]:
        """The conversations, by id. The owner is also told who may read each."""
        reads = self._reads(None)
        return [
            Listing(
                **row
                | {"speakers": tuple(dict.fromkeys(row["speakers"]))}
                | {end: moment_from(row[end]) for end in ("first_at", "last_at")}
            )
            for row in reads.read("conversations", owner=reads.readers is None)
        ]

    def stats(self) -> Stats:
        reads = self._reads(None)
        (row,) = reads.read("count_assertions")
        return Stats(
            conversations=len(reads.conversations), turns=reads.totals.turns, assertions=row["assertions"]
        )
