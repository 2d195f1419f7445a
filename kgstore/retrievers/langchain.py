"""The retriever for LangChain."""

from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import ConfigDict

from kgstore.retrievers.documents import content_of, fields_of, id_of
from kgstore.view import View


class KgstoreRetriever(BaseRetriever):
    """`search_kwargs`, and the keywords of `invoke`, go to `View.search`: `me`, `at` and the filters."""

    # LangChain would ignore a misspelt field, and so a filter.
    model_config = ConfigDict(extra="forbid")

    view: View
    k: int = 10
    search_kwargs: dict[str, Any] = {}  # noqa: RUF012  Pydantic copies it.

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)
        evidence = self.view.search(query, **{"k": self.k, **self.search_kwargs, **options})
        return [Document(content_of(turn), id=id_of(turn), metadata=fields_of(turn)) for turn in evidence]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )
