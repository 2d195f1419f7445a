"""`enrich` against llama.cpp, whose tiny model is too weak for the job."""

import pytest

from kgstore import Settings
from kgstore.errors import EnrichError
from tests.chats import chat, graph_of, rambling

pytestmark = pytest.mark.slow


def test_a_model_that_is_too_weak_leaves_the_rules_edges_and_says_so(store, llama, run, driver, monkeypatch):
    store.ingest(chat("a", "Ana: I live in Berlin.", "Ben: We decided to use Postgres for billing."))
    before = graph_of(driver, store)
    monkeypatch.setenv("KGSTORE_LLM_URL", llama)
    monkeypatch.setenv("KGSTORE_LLM_OUTPUT_TOKENS", "300")
    monkeypatch.setenv("KGSTORE_LLM_TIMEOUT", "600")
    code, out, messages = run("enrich", "--space", store.space)
    print(code, out, messages)
    assert out.startswith("Stored 0 assertions from 0 windows, for 1 request")
    assert (code, graph_of(driver, store)) == (1, before)


def test_a_window_that_overflows_the_context_is_cut_to_fit(new_store, llama):
    store = new_store(
        settings=Settings(llm_url=llama, llm_output_tokens=1, llm_timeout=600, llm_concurrency=1)
    )
    store.ingest(chat("a", *(f"Ana: {rambling('The end.', 8)}" for _ in range(30))))
    plan = store.enrich(dry_run=True)
    with pytest.raises(EnrichError, match="cut short") as stopped:
        store.enrich()
    print(plan, stopped.value.summary)
    assert stopped.value.summary.requests > plan.requests == 1
