"""Wherever a long turn is cited, it is by the passage that matters."""

import json

import pytest

from kgstore import Conversation, Settings, Store, Turn
from kgstore.language.passages import passages
from kgstore.reports.model import Finding, Summarizer, Summary
from tests.chats import rambling
from tests.reports.chats import turn

THINGS = ["refund script", "invoice template", "payment webhook", "tax rates"]
SHORT = [turn(number, "billing service", thing) for number, thing in enumerate(THINGS)]
TURNS = [turn.model_copy(update={"text": rambling(turn.text)}) for turn in SHORT]
ENDINGS = {turn.id: passages(turn.text)[-1] for turn in TURNS}


@pytest.fixture(scope="module")
def long(new_store):
    store = new_store()
    store.ingest(Conversation(id="team", turns=TURNS))
    return store


def are_endings(sources):
    return bool(sources) and all(
        (source.text, source.excerpt) == (ENDINGS[source.id], True) for source in sources
    )


def test_a_report_cites_the_passage_that_it_quotes(long):
    findings = [finding for report in long.owner_view().reports() for finding in report.all_findings]
    assert findings
    for finding in findings:
        (source,) = finding.sources
        assert source.excerpt
        assert finding.text.split('"')[1].partition(". ")[0] in source.text


@pytest.mark.parametrize("method", ["map-reduce", "drift"])
def test_an_overview_cites_passages(long, method):
    assert are_endings(long.owner_view().overview("What of the billing service?", method=method).sources)


def test_each_finding_of_a_callers_summarizer_gets_its_own_passage(long):
    def summarize(material):
        sources = [material.passages[0].source]
        texts = ["The minutes for week 21", "The billing service was checked"]
        return Summary(title="Two things", findings=[Finding(text=text, sources=sources) for text in texts])

    week, checked = long.owner_view().reports(summarizer=Summarizer(summarize, "1"))[0].findings
    assert "week 21" in week.sources[0].text
    assert are_endings(checked.sources)


def test_a_language_model_is_sent_the_passage_about_the_reports_things(long, driver, stub):
    Store.open(long.space, driver=driver, settings=Settings(llm_url=stub.url)).owner_view().build_reports()
    sent = [json.loads(body["messages"][-1]["content"])["turns"] for body in stub.bodies]
    assert {turn["text"] for turns in sent for turn in turns} == set(ENDINGS.values())


def test_show_prints_little_of_a_huge_turn(store, run):
    text = "I camped at the beach yesterday. I like tea. I own a greyhound."
    # Far apart, the sentences are three passages, which is all that has to be embedded.
    huge = text.replace(". ", "." + " " * 500_000)
    store.ingest(
        Conversation(
            id="c",
            turns=[
                Turn(
                    speaker="Ana",
                    text=huge,
                    assertions=[
                        ("Ana", "camp at", "beach"),
                        ("Ana", "like", "tea"),
                        ("Ana", "own", "greyhound"),
                    ],
                )
            ],
        )
    )
    printed = run("show", "Ana", "--json", "--space", store.space)[1]
    cited = {
        value["value"]: [(source["text"], source["excerpt"]) for source in value["sources"]]
        for relation in json.loads(printed)["relations"]
        for value in relation["values"]
    }
    assert cited == {
        "beach": [("I camped at the beach yesterday.", True)],
        "tea": [("I like tea.", True)],
        "greyhound": [("I own a greyhound.", True)],
    }
    assert len(printed) < 2_000
