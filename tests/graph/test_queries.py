"""Every query in `cypher/`, as a tour of the product runs it."""

import io
import re
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import pytest
from neo4j import ManagedTransaction, Session

from kgstore import Conversation, Turn
from kgstore.graph.connection import query_text
from tests.chats import START, chat

FOLDER = Path(str(files("kgstore.cypher")))
# The Browser kit's queries are run by the tests of the kit.
QUERIES = sorted(
    path.relative_to(FOLDER).with_suffix("").as_posix()
    for path in FOLDER.glob("*/*.cypher")
    if path.parent.name != "browser"
)
LINES = [
    "Ana: I live in Berlin. We camped at the beach with Priya.",
    "Melanie Ortiz: Priya owns the billing service. The billing service sends invoices.",
    "Ana: Thanks, Mel! I moved to Lisbon. The billing service sends invoices twice.",
    "Melanie Ortiz: Call me Mel. Priya fixed the billing service and its invoices. Melanie Chen likes Oslo.",
    "Ana: I live in Berlin.",
]


def tour(store, driver):
    store.init()
    store.ingest(chat("a", *LINES[:4], account="chatgpt:1"), readers="ben")
    store.ingest(chat("a", *LINES), chat("b", *LINES, members=("U1",)), members=True)
    store.ingest(
        Conversation(turns=[turn.model_copy(update={"id": None}) for turn in chat("x", *LINES).turns])
    )
    store.ingest(
        Conversation(id="a", turns=[Turn(id="0", speaker="Ana", text="Hi.", at=START - timedelta(minutes=1))])
    )
    store.alias("Priya", "Pri")
    view = store.view("ben")
    for method in ("fused", "pagerank"):
        for question in (
            "Where does Ana live?",
            "Why did Melanie fix the invoices?",
            "Who is Mel?",
            "Why did Priya fix invoices?",
        ):
            view.ask(question, method=method)
    view.ask("Where has Ana camped?", at=date(2024, 2, 1))
    driver.execute_query(view.cypher("Where has Ana camped?"))
    view.show("Priya"), view.conversations(), view.stats(), view.to_networkx()
    store.owner_view().export(io.StringIO(), format="jsonl")
    view.build_reports(), view.reports()
    store.add("a", speaker="Ana", text="Priya tested the billing service and its invoices.")
    view.build_reports(dry_run=True), view.build_reports()
    driver.execute_query("CREATE (:Tourist {name: 'Priya'})")
    store.link("Tourist", "name"), store.unlink()
    driver.execute_query("MATCH (tourist:Tourist) DETACH DELETE tourist")
    store.forget(conversation="b", turn="2")
    store.ingest(chat("b", *LINES), include_forgotten=True)


@pytest.fixture(scope="module")
def toured(new_store, driver):
    """The parameters of each run of each query."""
    names = {query_text(name): name for name in QUERIES}
    runs = {}

    def recording(original):
        def run(runner, text, parameters=None, **more):
            if text in names or ("$" not in text and "CALL db.index" in text):
                runs.setdefault(names.get(text, "read/draw"), []).append(parameters)
            return original(runner, text, parameters, **more)

        return run

    store, doomed = new_store(), new_store()
    with pytest.MonkeyPatch.context() as patch:
        for runner in (ManagedTransaction, Session):
            patch.setattr(runner, "run", recording(runner.run))
        patch.setattr("kgstore.graph.view._NARROW", 0)
        tour(store, driver)
        doomed.ingest(chat("a", *LINES))
        doomed.forget(everything=True)
    return runs


def operators(plan):
    yield plan["operatorType"].partition("@")[0], plan["args"].get("Details", "")
    for child in plan.get("children", ()):
        yield from operators(child)


def leaves(value):
    if isinstance(value, dict | list | tuple):
        return set().union(*map(leaves, value.values() if isinstance(value, dict) else value))
    return {value} if value else set()


def test_every_query_runs(toured):
    assert sorted(toured) == QUERIES


@pytest.mark.parametrize("name", QUERIES)
def test_a_header_names_every_parameter(name):
    text = query_text(name)
    header = "".join(line for line in text.splitlines() if line.startswith("//"))
    assert text.startswith("// ")
    assert set(re.findall(r"\$\w+", text)) == set(re.findall(r"\$\w+", header))


@pytest.mark.parametrize(
    "name", [name for name in QUERIES if name.startswith("read/") and name != "read/draw"]
)
def test_a_read_gives_nothing_of_a_conversation_outside_its_view(toured, driver, name):
    """This fails when a query loses its filter, even one that is only ever handed readable keys."""

    def found(parameters):
        """Whether it returns anything but what it was given."""
        rows = [record.values() for record in driver.execute_query(query_text(name), parameters).records]
        return bool(leaves(rows) - leaves(parameters))

    # That one finds something only in the middle of a build.
    assert any(map(found, toured[name])) or name == "read/unwanted_reports", "the tour should find something"
    assert not any(found(parameters | {"conversations": ["another"]}) for parameters in toured[name])


@pytest.mark.parametrize(
    "name", [name for name in QUERIES if not name.startswith("schema/") and name != "read/draw"]
)
def test_no_query_is_deprecated_or_scans_where_an_index_serves(toured, driver, name):
    with driver.session(notifications_min_severity="INFORMATION") as session:
        summary = session.run(f"EXPLAIN {query_text(name)}", toured[name][-1]).consume()
    assert [
        each.status_description
        for each in summary.gql_status_objects
        if each.raw_classification == "DEPRECATION"
    ] == []
    scans = [each for each in operators(summary.plan) if each[0].endswith("Scan")]
    # Other people's nodes have no index of ours.
    assert scans == [] or name in ("stored/their_names",)
