"""The retriever for neo4j-graphrag."""

import asyncio
from typing import Any

from neo4j import Record
from neo4j_graphrag.retrievers.base import Retriever
from neo4j_graphrag.types import RawSearchResult, RetrieverResult, RetrieverResultItem

from kgstore.retrievers.documents import content_of, fields_of
from kgstore.view import View


class KgstoreRetriever(Retriever):
    """`options`, and the keywords of `search`, go to `View.search`: `me`, `at` and the filters."""

    def __init__(self, view: View, *, k: int = 10, **options: Any) -> None:
        # The base class would take a driver, with which a caller could read past the view.
        self._view, self._k, self._options = view, k, options

    def get_search_results(
        self, query_text: str, top_k: int | None = None, **options: Any
    ) -> RawSearchResult:
        """The turns of stored conversations that best match a text."""
        evidence = self._view.search(
            query_text, k=self._k if top_k is None else top_k, **self._options | options
        )
        rows = ({"content": content_of(turn), "metadata": fields_of(turn)} for turn in evidence)
        return RawSearchResult(records=[Record(row) for row in rows])  # type: ignore[no-untyped-call]

    def default_record_formatter(self, record: Record) -> RetrieverResultItem:
        return RetrieverResultItem(**record)

    async def asearch(self, query_text: str, top_k: int | None = None, **options: Any) -> RetrieverResult:
        """`search` in a thread. The framework has no asynchronous call of its own."""
        return await asyncio.to_thread(self.search, query_text, top_k, **options)
