"""Every kind of request against llama.cpp. Its model is too weak for what it says to be judged."""

import pytest

from kgstore import Settings, Store
from kgstore.llm.endpoint import ChatEndpoint
from tests.chats import chat

pytestmark = pytest.mark.slow

TEAM = chat("team", "Ana: Priya owns the billing service.", "Ben: Priya fixed the billing service.")
QUESTION = "Who owns billing?"
BOUNDS = {"array": {"minItems": 1, "maxItems": 1}, "string": {"minLength": 8, "maxLength": 32}}


def bounded(schema):
    if not isinstance(schema, dict):
        return schema
    bounds = {} if "enum" in schema else BOUNDS.get(str(schema.get("type")), {})
    return {name: bounded(part) for name, part in schema.items()} | bounds


@pytest.fixture
def responses(monkeypatch):
    """Notes the server's responses. It bounds each list and string, or the tiny model would never end one."""
    noted, request = [], ChatEndpoint._request

    def briefly(endpoint, instructions, data, schema, limit):
        noted.append(request(endpoint, instructions, data, bounded(schema), limit))
        return noted[-1]

    monkeypatch.setattr(ChatEndpoint, "_request", briefly)
    return noted


@pytest.fixture
def team(store, driver, llama):
    """Opens the owner's view with the real server as its model."""
    store.ingest(TEAM)
    return lambda **more: Store.open(
        store.space, driver=driver, settings=Settings(llm_url=llama, llm_timeout=600, **more)
    ).owner_view()


def test_the_check_passes_and_finds_the_budget_that_fits_the_context(llama, run, monkeypatch):
    monkeypatch.setenv("KGSTORE_LLM_URL", llama)
    monkeypatch.setenv("KGSTORE_LLM_TIMEOUT", "600")
    monkeypatch.setenv("KGSTORE_LLM_OUTPUT_TOKENS", "3000")  # That leaves a short request, which is quick.
    code, out, _ = run("llm", "check")
    assert (code, out.splitlines()[-1]) == (0, "ok      A request may have 1,096 tokens, and a reply 3,000.")


def test_ask_takes_the_models_steps_and_keeps_only_true_quotations(team, responses, monkeypatch):
    monkeypatch.setattr("kgstore.recall.loop.answering.MAX_REQUESTS", 2)
    answer = team().ask(QUESTION)
    assert [step.action for step in answer.steps] == ["search", "search", "read", "search"]
    assert (answer.requests, answer.tokens) == (2, sum(response.usage.total_tokens for response in responses))
    assert answer.answered == bool(answer.sources)
    assert all(quote in source.text for source in answer.sources for quote in source.quotes)


def test_ask_answers_without_the_model_if_its_reply_is_cut_short(team, caplog):
    answer = team(llm_output_tokens=5).ask(QUESTION)
    assert answer.answer == "Priya"
    assert answer.note == "The language model failed. This answer was made without it."
    assert "Raise KGSTORE_LLM_OUTPUT_TOKENS" in caplog.text


def test_the_model_writes_reports_and_overviews(team, responses):
    view = team()
    assert (view.build_reports().rebuilt, len(responses)) == (1, 1)
    for method in ("map-reduce", "drift"):
        responses.clear()
        overview = view.overview("What goes on with billing?", method=method)
        assert (overview.answered, overview.note, bool(responses)) == (True, None, True)
        assert {source.text for source in overview.sources} <= {turn.text for turn in TEAM.turns}
