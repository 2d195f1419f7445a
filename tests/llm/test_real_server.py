"""Every kind of request against llama.cpp. Its model is too weak for any reply to be judged."""

import json

import pytest

from kgstore import Settings, Store
from kgstore.llm.endpoint import ChatEndpoint
from tests.chats import chat, rambling, word

pytestmark = pytest.mark.slow

OUTPUT_TOKENS = 200


@pytest.fixture
def exchanges(monkeypatch):
    """The outcome of each request: the parsed reply, or the error."""
    outcomes, complete = [], ChatEndpoint.complete

    def noted(*arguments):
        try:
            outcomes.append(complete(*arguments))
        except Exception as error:
            outcomes.append(error)
            raise
        return outcomes[-1]

    monkeypatch.setattr(ChatEndpoint, "complete", noted)
    return outcomes


@pytest.fixture
def view(store, driver, llama):
    settings = Settings(llm_url=llama, llm_output_tokens=OUTPUT_TOKENS, llm_timeout=600)
    return Store.open(store.space, driver=driver, settings=settings).owner_view()


def test_ask(store, view, exchanges):
    store.ingest(chat("team", "Ana: The launch moves to Friday."))
    print(view.ask("When is the launch?"), exchanges)


def test_check(llama, run, monkeypatch, exchanges):
    monkeypatch.setenv("KGSTORE_LLM_URL", llama)
    print(run("llm", "check"), exchanges)


def test_reports(store, view, exchanges):
    store.ingest(chat("team", "Ana: Priya owns the billing service.", "Ben: Priya fixed the billing service."))
    print(view.overview("What goes on?"), exchanges)
    print(view.overview("What goes on?", method="drift"), exchanges)
