"""Each retriever, inside its real framework."""

import asyncio
import threading

import pytest
from langchain_core.tools import create_retriever_tool
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine
from neo4j_graphrag.generation import GraphRAG
from neo4j_graphrag.llm import LLMInterface, LLMResponse

from kgstore import View
from kgstore.retrievers import langchain, llama_index, neo4j_graphrag
from tests.interop.chats import SECRET, TEAM

QUESTION, BEST = "Where has Ana camped?", "Ana, 2024-04-01: I camp in mountains."
APRIL = {"since": "2024-04", "until": "2024-04"}


class Echo(LLMInterface):
    def invoke(self, input, *_, **__):
        return LLMResponse(content=input)

    async def ainvoke(self, input, *_, **__):
        return self.invoke(input)


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(TEAM, readers="ben")
    store.ingest(SECRET)
    return store.view("ben")


def test_langchain(view):
    retriever = langchain.KgstoreRetriever(view=view, search_kwargs=APRIL)
    assert create_retriever_tool(retriever, "memory", "Past chats.").invoke(QUESTION) == BEST
    (document,) = asyncio.run(langchain.KgstoreRetriever(view=view).ainvoke(QUESTION, **APRIL))
    assert document.metadata.items() >= {"conversation": "team", "title": "#team", "id": "3"}.items()
    with pytest.raises(ValueError, match="speakers"):
        langchain.KgstoreRetriever(view=view, speakers="Ana")


def test_llama_index(view):
    engine = RetrieverQueryEngine.from_args(llama_index.KgstoreRetriever(view, **APRIL), llm=MockLLM())
    reply = engine.query(QUESTION)  # This model replies with its prompt.
    assert f"title: #team\n\n{BEST}" in reply.response
    assert [hit.metadata["id"] for hit in reply.source_nodes] == ["3"]


def test_neo4j_graphrag(view):
    retriever = neo4j_graphrag.KgstoreRetriever(view)
    reply = GraphRAG(retriever, Echo("echo")).search(QUESTION, retriever_config=APRIL, return_context=True)
    assert BEST in reply.answer
    assert [hit.metadata["id"] for hit in reply.retriever_result.items] == ["3"]
    assert (
        len(retriever.convert_to_tool("memory", "Past chats.").execute(query_text=QUESTION, top_k=2).items)
        == 2
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda view: langchain.KgstoreRetriever(view=view).ainvoke(QUESTION),
        lambda view: llama_index.KgstoreRetriever(view).aretrieve(QUESTION),
        lambda view: neo4j_graphrag.KgstoreRetriever(view).asearch(QUESTION),
    ],
)
def test_an_asynchronous_call_leaves_the_loop_free(view, monkeypatch, call):
    threads = []
    monkeypatch.setattr(View, "search", lambda *_, **__: threads.append(threading.current_thread()) or ())
    asyncio.run(call(view))
    assert [thread is threading.current_thread() for thread in threads] == [False]
