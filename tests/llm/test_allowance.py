"""Under `serve`, each token has a share of the language model."""

import asyncio
from importlib.resources import files

import pytest

from kgstore import Settings
from kgstore.errors import AllowanceError
from kgstore.llm.allowance import Allowance
from tests.chats import chat
from tests.llm.stub import fitting, reply, with_usage
from tests.serve.clients import over_http, over_mcp, serving

QUESTION = {"question": "Where does Ana live?"}


@pytest.fixture
def clock(monkeypatch):
    now = [10_000.0]
    monkeypatch.setattr("kgstore.llm.allowance.monotonic", lambda: now[0])
    return now


def test_an_allowance_refills_evenly_and_holds_no_more_than_an_hours_tokens(clock):
    allowance = Allowance(3_600)
    clock[0] += 100_000
    allowance.charge(3_599)
    allowance.check()
    allowance.charge(61)
    with pytest.raises(AllowanceError, match="Wait 60 seconds"):
        allowance.check()
    clock[0] += 60
    allowance.check()


def test_a_token_that_has_used_its_share_gets_no_more_and_others_still_do(new_store, stub, clock):
    store = new_store(settings=Settings(llm_url=stub.url))
    store.ingest(chat("team", "Ana: I live in Lisbon."), readers="everyone")
    stub.respond = lambda body: with_usage(reply({"claims": []}), 1_900, 100)
    ben, cy = store.create_token("ben"), store.create_token("cy")

    async def ask_over_mcp():
        async with over_mcp(url, ben) as client:
            return (await client.call_tool("ask", QUESTION)).structured_content

    with serving(store, llm_tokens=3_600) as url, over_http(url, ben) as bens, over_http(url, cy) as cys:
        assert asyncio.run(ask_over_mcp())["tokens"] == 2_000
        assert bens.post("/v1/ask", json=QUESTION).json()["tokens"] == 2_000
        for answer in (bens.post("/v1/ask", json=QUESTION).json(), asyncio.run(ask_over_mcp())):
            assert answer["answer"] == "Lisbon"
            assert "used up its share of the language model. Wait 400 seconds." in answer["note"]
        refused = bens.post("/v1/overview", json={"question": "Themes?"})
        assert (refused.status_code, refused.headers["retry-after"], len(stub.bodies)) == (429, "400", 2)
        assert cys.post("/v1/ask", json=QUESTION).json()["requests"] == 1
        clock[0] += 400
        assert bens.post("/v1/ask", json=QUESTION).json()["requests"] == 1


def test_a_share_that_runs_out_while_reports_are_written_is_a_429(new_store, stub, clock):
    store = new_store(settings=Settings(llm_url=stub.url, llm_concurrency=1))
    with (files("kgstore.cli") / "data" / "demo.jsonl").open("rb") as demo:
        store.ingest(demo, readers="ben")
    stub.respond = lambda body: with_usage(fitting(body), 3_900, 100)
    with serving(store, llm_tokens=3_600) as url, over_http(url, store.create_token("ben")) as client:
        refused = client.post("/v1/overview", json={"question": "What are the main themes?"})
    assert (refused.status_code, refused.headers["retry-after"], len(stub.bodies)) == (429, "400", 1)
