"""The retriever for LlamaIndex."""

import asyncio
from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from kgstore.model import Evidence
from kgstore.retrievers.documents import content_of, fields_of, id_of
from kgstore.view import View


class KgstoreRetriever(BaseRetriever):
    """`options` go to `View.search`: `k`, `me`, `at` and the filters."""

    def __init__(
        self, view: View, *, callback_manager: CallbackManager | None = None, **options: Any
    ) -> None:
        super().__init__(callback_manager)
        self._view, self._options = view, options

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return list(map(_node, self._view.search(query_bundle.query_str, **self._options)))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(turn: Evidence) -> NodeWithScore:
    fields = fields_of(turn)
    excluded = [name for name in fields if name != "title"]
    node = TextNode(
        id_=id_of(turn),
        text=content_of(turn),
        extra_info=fields,
        excluded_llm_metadata_keys=excluded,
        excluded_embed_metadata_keys=excluded,
    )
    return NodeWithScore(node=node, score=turn.score)
