"""`overview`, `show`, reports and Browser's queries on what `enrich` has stored."""

import pytest

from kgstore import Finding
from kgstore.graph.read.statements import saved_queries
from kgstore.model import citation
from tests.chats import START, chat
from tests.llm.stub import data_of
from tests.reports.enriched import PLANNING, REVIEW, WEEK, enrich, with_model

DECIDED, TASKS = "What was decided?", "What are the action items?"
SQLITE = "- The ledger moves to SQLite. (Ana, 2024-01-17) [review 2]"
POSTGRES = "- The ledger will run on Postgres. (Ben, 2024-01-10) [planning 2]"
ERIGON = "- Erigon ships in release 9 with RFC-12. (Ben, 2024-01-10) [planning 5]"
BENCHMARK = "- Ben will run the benchmark. (owner: Ben, 2024-01-17) [review 3]"
RUNBOOK = "- Priya will write the runbook. (owner: Priya, 2024-01-10, due 12 January 2024) [planning 4]"
OFFSITE = chat(
    "offsite",
    "Cy: We decided to hold the offsite in Porto.",
    "Dee: The offsite in Porto needs a hotel.",
    start=START + 2 * WEEK,
)
PORTO = '- Cy, 2024-01-24: "We decided to hold the offsite in Porto." [offsite 1]'


@pytest.fixture(scope="module")
def enriched(new_store, driver):
    store = new_store()
    store.ingest(PLANNING, readers=["ana", "ben"])
    store.ingest(REVIEW, readers="ana")
    enrich(store, driver)
    return store


@pytest.mark.parametrize(
    ("question", "filters", "expected"),
    [
        (DECIDED, {}, ["Decided:", SQLITE, POSTGRES, ERIGON]),
        (TASKS, {}, ["Promised:", BENCHMARK, RUNBOOK]),
        ("Decisions and next steps?", {"since": "2024-01-15"}, ["Decided:", SQLITE, "Promised:", BENCHMARK]),
        (DECIDED, {"speakers": "Ana"}, ["Decided:", SQLITE]),
        (TASKS, {"conversations": "Planning"}, ["Promised:", RUNBOOK]),
        ("What was decided on 10 January 2024?", {}, ["Decided:", POSTGRES, ERIGON]),
        ("What did we decide about the ledger?", {}, ["Decided:", SQLITE, POSTGRES]),
        ("what was decided about erigon?", {}, ["Decided:", ERIGON]),
        ("What are Priya's action items?", {}, ["Promised:", RUNBOOK]),
        ("What did Ben decide?", {}, ["Decided:", POSTGRES, ERIGON]),
        ("What are Ana's action items?", {}, []),
        ("What was decided about Kafka?", {}, []),
        ("What are my action items?", {}, []),
    ],
)
def test_items_are_listed_from_edges_with_no_request(enriched, driver, stub, question, filters, expected):
    overview = with_model(enriched, driver, stub).view("ana").overview(question, **filters)
    assert ((overview.answer or "").splitlines(), overview.answered) == (expected, bool(expected))
    assert (stub.bodies, overview.exhausted) == ([], False)


def test_sources_are_the_latest_days_first_and_then_the_most_concrete(enriched):
    sources = enriched.view("ana").overview(DECIDED).sources
    assert list(map(citation, sources)) == ["[review 2]", "[planning 5]", "[planning 2]"]
    assert (sources[1].title, sources[1].text) == ("Planning", PLANNING.turns[4].text)


def test_a_list_that_is_cut_says_so(enriched, monkeypatch):
    monkeypatch.setattr("kgstore.reports.overview.lists.MAX_ITEMS", 2)
    overview = enriched.view("ana").overview(DECIDED)
    assert (overview.answer.splitlines(), overview.exhausted) == (["Decided:", SQLITE, ERIGON], True)
    assert overview.note.startswith("The latest 2 of 3 decisions are listed.")


def test_a_reader_gets_what_a_store_with_only_their_conversations_gives(enriched, store, driver):
    store.ingest(PLANNING, readers="ben")
    enrich(store, driver)
    shared, alone = (
        [view.overview(DECIDED), view.overview(TASKS), view.show("ledger"), view.reports()]
        for view in (enriched.view("ben"), store.view("ben"))
    )
    assert shared == alone
    assert shared[0].answer.splitlines() == ["Decided:", POSTGRES, ERIGON]


def test_open_matters_and_a_callers_own_steps_still_come_from_reports(enriched):
    view = enriched.view("ana")
    lines = view.overview("What was decided, and what is still open?").answer.splitlines()
    assert lines[:5] == ["Decided:", SQLITE, POSTGRES, ERIGON, "Still open:"]
    assert "[review 4]" in lines[5]
    assert view.overview(DECIDED, reduce=lambda *_: Finding(text="Mine.")).answer == "Mine."


def test_conversations_that_are_not_enriched_are_covered_by_reports(store, driver, stub):
    store.ingest(PLANNING, OFFSITE)
    enrich(store, driver, conversations="planning")
    overview = store.owner_view().overview(DECIDED)
    assert overview.answer.splitlines() == ["Decided:", POSTGRES, ERIGON, "Likely decided:", PORTO]
    assert overview.note.startswith("Some turns are not enriched")
    view = with_model(store, driver, stub).owner_view()
    assert (view.overview(DECIDED, until="2024-01-20").note, stub.bodies) == (None, [])
    assert "The model says. [offsite" in view.overview(DECIDED).answer


def test_turns_since_enrich_are_covered_with_no_request(store, driver, stub):
    store.ingest(PLANNING)
    enrich(store, driver)
    store.add("planning", id="6", speaker="Cy", text="We decided to shard the ledger.", at=START + WEEK)
    lines = with_model(store, driver, stub).owner_view().overview(DECIDED).answer.splitlines()
    later = '- Cy, 2024-01-17: "We decided to shard the ledger." [planning 6]'
    assert (lines, stub.bodies) == (["Decided:", POSTGRES, ERIGON, "Likely decided:", later], [])


def test_reports_are_outdated_by_enrich_and_then_use_its_statements(store, driver, stub):
    store.ingest(PLANNING, REVIEW, OFFSITE)
    view = store.owner_view()
    assert "The ledger moves to SQLite." not in " ".join(report.text for report in view.reports())
    enrich(store, driver, conversations=["planning", "review"])
    build = view.build_reports(dry_run=True)
    assert (build.rebuilt > 0, build.reused) == (True, 1)
    lines = [line for report in view.reports() for line in report.text.splitlines()]
    assert {SQLITE, "- The ledger manages 40 writes a second. (Priya, 2024-01-17) [review 1]"} <= set(lines)
    assert not any(
        "lunch" in found.text
        for report in view.reports()
        for found in report.findings
        if found.kind != "point"
    )

    written = with_model(store, driver, stub).owner_view().reports()
    assert "The ledger moves to SQLite." in [
        turn["text"] for body in stub.bodies for turn in data_of(body)["turns"]
    ]
    texts = {turn.text for conversation in (PLANNING, REVIEW, OFFSITE) for turn in conversation.turns}
    assert {source.text for report in written for source in report.sources} <= texts


def test_show_gives_a_things_decisions_the_latest_first(enriched, run):
    view = enriched.view("ana")

    def decided(name, **options):
        return [citation(decision.source) for decision in view.show(name, **options).decisions]

    assert decided("ledger") == ["[review 2]", "[planning 2]"]
    assert decided("ledger", limit=1) == ["[review 2]"]
    assert decided("ledger", until="2024-01-12") == ["[planning 2]"]
    assert decided("Erigon") == ["[planning 5]"]
    printed = run("show", "ledger", "--space", enriched.space)[1]
    assert (
        "Decisions\n"
        "  2024-01-17: The ledger moves to SQLite.\n"
        '    Ana: "the ledger moves to SQLite" [review 2]\n'
        "  2024-01-10: The ledger will run on Postgres.\n"
    ) in printed
    assert "-move to->" not in printed
    assert (
        "ledger -manage-> 40 writes\n"
        "  The ledger manages 40 writes a second.\n"
        '  Priya, 2024-01-17: "too slow on Postgres" [review 1]\n'
    ) in printed


def test_browser_lists_decisions_and_action_items(enriched, driver):
    def rows(file, *columns, **parameters):
        records = driver.execute_query(saved_queries(enriched.space)[f"{file}.cypher"], parameters).records
        return [tuple(record[column] for column in columns) for record in records]

    assert rows("decisions", "day", "id") == [("2024-01-17", "2"), ("2024-01-10", "5"), ("2024-01-10", "2")]
    assert rows("tasks", "owner", "task", "due") == [
        ("Ben", "Ben will run the benchmark.", None),
        ("Priya", "Priya will write the runbook.", "2024-01-12"),
    ]
    assert rows("known", "statement", name="SQLite") == [("The ledger moves to SQLite.",)]
