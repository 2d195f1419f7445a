import shutil
import zipfile
from datetime import date
from importlib.resources import files
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kgstore import Conversation, Settings, Turn
from kgstore.graph.read.statements import literal, saved_queries
from kgstore.interop.browser import server_address, with_style
from tests.chats import chat
from tests.interop.chats import SECRET, TEAM, said
from tests.interop.neo4j_browser import drawn, drop, logged_in, open_favorites, run

QUESTION = "Where has Ana camped?"
AWKWARD = 'O\'Neil "x" \\u0022 \\ `; // $until\n\x1b[2J é😀'


@pytest.fixture(scope="module")
def full(new_store):
    store = new_store()
    store.ingest(SECRET)
    store.ingest(TEAM, readers="ben")
    return store


@pytest.fixture
def saved(full, query):
    def columns(file, *wanted, **parameters):
        rows = query(saved_queries(full.space)[f"{file}.cypher"], **parameters)
        return [tuple(row[column] for column in wanted) for row in rows]

    return columns


def test_the_pasted_walk_keeps_to_the_view_and_the_day(full, query, cli):
    def values(statement):
        return {row["path"].end_node["name"] for row in query(statement)}

    assert values(full.owner_view().cypher(QUESTION)) == {"beach", "mountains", "volcano"}
    assert values(full.view("ben").cypher(QUESTION)) == {"beach", "mountains"}
    assert values(full.view("nobody").cypher(QUESTION)) == set()
    code, out, _ = cli("ask", QUESTION, "--cypher", "--as", "ben", "--at", "2024-03", "--space", full.space)
    assert (code, values(out)) == (0, {"beach"})
    assert out == full.view("ben").cypher(QUESTION, at=date(2024, 3, 31)) + "\n"


def test_where_no_assertion_fits_the_best_turns_are_drawn(store, query):
    store.ingest(chat("c", "Ana: why is Ledger so slow today?", "Ben: Lunch?"))
    statement = store.owner_view().cypher("Who complained of Ledger?")
    rows = [(row["speaker"], [path.end_node["name"] for path in row["mentions"]]) for row in query(statement)]
    assert sorted(rows) == [("Ana", ["ledger"]), ("Ben", ["lunch"])]
    assert len(statement.splitlines()) < 12


def test_the_saved_queries_go_from_a_name_or_a_word_to_a_thread(store, query):
    said = [
        Turn(id="1", speaker="Ana", text="Is compaction slow in Ledger?"),
        Turn(id="2", speaker="Cy", text="Lunch?"),
        Turn(id="3", speaker="Ben", text="Ledger needs more Redis.", thread="1"),
    ]
    store.ingest(Conversation(id="C1", title="#eng", turns=said))

    def ids(file, **parameters):
        return [row["id"] for row in query(saved_queries(store.space)[f"{file}.cypher"], **parameters)]

    assert ids("neighbourhood", name="Ledger") == ["3", "1"]
    assert ids("thread", turn="3") == ids("thread", turn="1") == ["1", "3"]
    assert ids("thread", turn=2) == ["1", "2", "3"]
    assert ids("search", words='the "compactions\\ (slow') == ["1"]
    assert query(saved_queries(store.space)["search.cypher"], words="lunch")[0]["conversation"] == "#eng"


def test_users_text_stays_text_in_a_pasted_query(store, query):
    assert query(f"RETURN {literal([AWKWARD, 1e-9, None])} AS back") == [{"back": [AWKWARD, 1e-9, None]}]
    store.ingest(Conversation(id="c", turns=[said(AWKWARD, "camp at", "C# café")]))
    rows = query(store.owner_view().cypher("Where have I camped?", me=AWKWARD))
    assert [(row["subject"], row["value"]) for row in rows] == [(AWKWARD, "C# café")]


def test_the_saved_queries_answer_for_their_space(saved):
    assert sorted(saved("graph", "name", "turns")) == [
        ("beach", 2),
        ("billing", 2),
        ("mountains", 1),
        ("volcano", 1),
    ]
    assert saved("known", "value", "turns", name="Ana") == [("beach", 2), ("volcano", 1), ("mountains", 1)]
    assert saved("sources", "conversation", "id", name="Ana", value="Beach") == [("team", "1"), ("team", "4")]
    assert saved("timeline", "day", "subject", name="billing") == [
        ("2024-01-02", "Priya"),
        ("2024-03-02", "Ben"),
    ]
    assert saved("readers", "id", "reader") == [("a-secret", None), ("team", "ben")]
    assert saved("walk", "value", "fit", name="Ana", words="camping mountains") == [
        ("mountains", 1.0),
        ("beach", 0.25),
        ("volcano", 0.25),
    ]
    assert saved("walk", "value", name="Ana", words="skiing") == []


def test_the_saved_query_for_communities_shows_their_reports(store, query):
    with (files("kgstore.cli") / "data" / "demo.jsonl").open("rb") as chat:
        store.ingest(chat)
    reports = store.owner_view().reports()
    rows = query(saved_queries(store.space)["communities.cypher"])
    assert {row["text"] for row in rows} == {report.text for report in reports} != set()
    assert any(row["paths"] for row in rows)


def test_the_address_never_holds_the_password(cli, endpoint, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    code, kit, _ = cli("browser", "--no-open", "--space", "../a b", "--json")
    assert (code, kit["browser"], opened) == (0, endpoint.browser, [])
    assert zipfile.ZipFile(kit["queries"]).namelist()[0] == "kgstore -a-b/communities.cypher"
    _, out, _ = cli("browser")
    assert opened[0].startswith(endpoint.browser)
    assert endpoint.password not in opened[0] + out


@pytest.mark.parametrize(
    ("uri", "browser", "address"),
    [
        (
            "bolt://me:secret@db:7688",
            None,
            "http://db:7474/browser/?connectURL=bolt://neo4j@db:7688&db=sales",
        ),
        (
            "neo4j+ssc://[::1]",
            None,
            "https://[::1]:7473/browser/?connectURL=neo4j%2Bs://neo4j@%5B::1%5D&db=sales",
        ),
        ("neo4j://db", "http://web/b/", "http://web/b/?connectURL=neo4j://neo4j@db&db=sales"),
    ],
)
def test_a_servers_browser_is_found_from_its_uri(uri, browser, address):
    assert server_address(Settings(neo4j_uri=uri, neo4j_database="sales"), browser) == address


@pytest.fixture(scope="module")
def page(endpoint):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with logged_in(with_style(endpoint.browser), endpoint.password) as page:
        run(page)  # The command that the address left in the editor.
        yield page


@pytest.mark.slow
def test_browser_draws_the_pasted_walk_with_the_style_in_its_address(store, page):
    store.ingest(Conversation(id="c", turns=[said("Al; //\"'", "camp at", "beach")]))
    frame = run(page, store.owner_view().cypher("Where has Al camped?"))
    assert drawn(frame) == ({"al;//\"'", "beach"}, {"camp at"})


@pytest.mark.slow
def test_browser_imports_the_kit_and_runs_a_saved_query(full, page, cli):
    _, kit, _ = cli("browser", "--no-open", "--space", full.space, "--json")
    expect(run(page, ":style reset")).not_to_contain_text("{relation}")
    drop(page, Path(kit["style"]))
    expect(page.get_by_test_id("frame").first).to_contain_text("{relation}")
    drop(page, Path(kit["queries"]))
    expect(run(page, ":param name => 'Billing'")).to_contain_text('"name": "Billing"')
    open_favorites(page, f"kgstore {full.space}")
    page.get_by_text("What is known of a name").click()
    assert drawn(run(page)) == ({"billing", "ben", "priya"}, {"own", "sell"})
