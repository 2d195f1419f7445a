"""`enrich` against llama.cpp, whose tiny model is too weak for the job."""

import pytest

from kgstore import Settings
from kgstore.errors import EnrichError
from kgstore.ingest.enrichment.items import Items
from tests.chats import chat, graph_of, rambling

pytestmark = pytest.mark.slow


def test_a_model_that_invents_leaves_the_rules_edges_and_says_so(store, llama, run, driver, monkeypatch):
    # This model repeats itself until it is cut short, unless the schema stops it.
    schema = Items.model_json_schema()
    schema["properties"]["items"] |= {"minItems": 1, "maxItems": 1}
    for field in schema["$defs"]["Item"]["properties"].values():
        field |= {"maxLength": 30} if field["type"] == "string" and "enum" not in field else {}
    monkeypatch.setattr(Items, "model_json_schema", lambda: schema)
    monkeypatch.setenv("KGSTORE_LLM_URL", llama)
    monkeypatch.setenv("KGSTORE_LLM_TIMEOUT", "600")
    store.ingest(chat("a", "Ana: I live in Berlin.", "Ben: We decided to use Postgres for billing."))
    before = graph_of(driver, store)
    code, out, messages = run("enrich", "--space", store.space)
    assert out.startswith("Stored 0 assertions from 0 windows, for 1 request")
    assert ("Dropped 1 item" in out, "The model is too weak" in messages) == (True, True)
    assert (code, graph_of(driver, store)) == (1, before)


def test_a_window_that_overflows_the_context_is_cut_to_fit(new_store, llama, monkeypatch):
    monkeypatch.setattr("kgstore.ingest.enrichment.run._MIN_FAILURES", 1)
    settings = Settings(llm_url=llama, llm_output_tokens=1, llm_timeout=600, llm_concurrency=1)
    store = new_store(settings=settings)
    store.ingest(chat("a", *(f"Ana: {rambling('The end.', 8)}" for _ in range(40))))
    assert store.enrich(dry_run=True).requests == 1
    with pytest.raises(EnrichError, match=r"cut short.*may be too weak") as stopped:
        store.enrich()
    assert (stopped.value.summary.requests, stopped.value.summary.tokens < 3_500) == (1, True)
