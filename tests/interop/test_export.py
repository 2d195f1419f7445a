import csv
import io
import json
import stat

import networkx
import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError
from kgstore.graph.read import exports
from kgstore.interop.files import new_file
from tests.chats import chat
from tests.interop.chats import SECRET, TEAM, said


@pytest.fixture(scope="module")
def full(new_store):
    store = new_store()
    store.ingest(SECRET, readers="priya")
    store.ingest(TEAM, readers=["ben", "priya"])
    store.alias("Ana", "Annie")
    return store


def text_of(view, format):
    view.export(stream := io.StringIO(), format=format)
    return stream.getvalue()


def test_a_readers_exports_equal_those_of_a_store_with_nothing_else(full, store):
    store.ingest(TEAM, readers="ben")
    shared, alone = full.view("ben"), store.view("ben")
    for format in ("jsonl", "graphml", "csv"):
        assert text_of(shared, format) == text_of(alone, format)
    assert "kgstore" not in text_of(shared, "jsonl")
    assert list(shared.to_networkx().edges(data=True)) == list(alone.to_networkx().edges(data=True))
    matrix, names = shared.to_scipy()
    assert names == ["Ana", "beach", "Ben", "Billing", "mountains"]
    assert matrix.toarray().tolist() == [[0, 1, 0, 0, 1], [0] * 5, [0, 0, 0, 1, 0], [0] * 5, [0] * 5]


def test_the_order_of_an_export_does_not_tell_in_which_its_assertions_were_stored(store, other_store):
    triples = [("Ana", "sell", f"vase {number}") for number in range(8)]
    for target, first in ((store, triples[:4]), (other_store, triples[4:])):
        for assertions in (first, triples):
            turn = Turn(id="1", speaker="Ana", text="Sold.", assertions=assertions)
            target.ingest(Conversation(id="shop", turns=[turn]))
    names = store.owner_view().to_scipy().names
    assert (len(names), names) == (9, other_store.owner_view().to_scipy().names)


def test_graphml_opens_in_networkx_with_equal_counts(full, tmp_path):
    view = full.owner_view()
    assert view.export(tmp_path / "graph.graphml") == {"nodes": 7, "assertions": 5}
    read, built = networkx.read_graphml(tmp_path / "graph.graphml", force_multigraph=True), view.to_networkx()
    assert read.number_of_edges() == built.number_of_edges() == view.stats().assertions
    assert [name for _, name in read.nodes(data="name")] == list(built)
    assert built["ANA"]["beach"][0]["turns"] == ["1", "4"]


def test_csv_has_a_row_for_each_assertion(full):
    first, *rest = csv.DictReader(io.StringIO(text_of(full.view("ben"), "csv")))
    assert len(rest) == 2
    assert first == {
        "subject": "Ana",
        "relation": "camp at",
        "value": "beach",
        "conversation": "team",
        "turns": '["1", "4"]',
        "speakers": '["Ana"]',
        "first_at": "2024-03-01T10:00:00+00:00",
        "last_at": "2024-05-01T10:00:00+00:00",
        "tense": "present",
        "when": "",
        "ended": "false",
        "by": "given",
        "kind": "fact",
        "statement": "",
        "quote": "",
    }


def test_batches_do_not_show_in_an_export(full, monkeypatch):
    whole = text_of(full.owner_view(), "jsonl")
    monkeypatch.setattr(exports, "BATCH", 1)
    assert text_of(full.owner_view(), "jsonl") == whole


def test_an_empty_view_exports_an_empty_graph(full):
    view = full.view("nobody")
    assert text_of(view, "jsonl") == ""
    assert len(networkx.parse_graphml(text_of(view, "graphml"))) == 0
    assert view.to_scipy().matrix.shape == (0, 0)


def test_users_text_stays_text(store):
    markup = '</data><node id="x"/> & ]]> a\rb\x07 é😀'
    store.ingest(Conversation(id="@c", turns=[said("=1+1", "+type", markup)]))
    graph = networkx.parse_graphml(text_of(store.owner_view(), "graphml"))
    assert [name for _, name in graph.nodes(data="name")] == ["=1+1", markup.replace("\x07", "\ufffd")]
    _, row = csv.reader(io.StringIO(text_of(store.owner_view(), "csv"), newline=""))
    assert row[:4] == ["'=1+1", "'+type", markup, "'@c"]


def test_no_file_is_overwritten_unasked(full, cli, tmp_path):
    (path := tmp_path / "team.csv").write_text("mine")
    command = ["export", path, "--space", full.space, "--as", "ben", "--json"]
    assert cli(*command) == (1, "", f"{path} already exists. Choose another name, or pass --overwrite.\n")
    assert path.read_text() == "mine"
    assert cli(*command, "--overwrite") == (0, {"file": str(path), "assertions": 3}, "")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_an_export_that_fails_leaves_the_old_file(tmp_path):
    (path := tmp_path / "backup.jsonl").write_text("old")
    with pytest.raises(KeyboardInterrupt), new_file(path, overwrite=True):
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_that_appears_during_an_export_is_kept(tmp_path):
    with pytest.raises(InputError, match="File exists"), new_file(tmp_path / "a.csv", overwrite=False):
        (tmp_path / "a.csv").write_text("mine")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", 'as "xlsx"'), ("no/a.csv", "No such file")])
def test_a_bad_target_is_named(full, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        full.owner_view().export(tmp_path / name)


def test_standard_output_gets_the_export_and_nothing_else(full, cli):
    _, out, _ = cli("export", "-", "--space", full.space, "--as", "ben")
    assert [json.loads(line)["id"] for line in out.splitlines()] == ["1", "2", "3", "4"]


def test_mentions_come_on_request(store, cli, tmp_path):
    store.ingest(chat("c", "Ana: Is Redis down?"), readers="ben")
    store.ingest(chat("secret", "Zed: Is REDIS for sale?"))
    view = store.view("ben")
    assert list(view.to_networkx().edges) == []
    assert list(view.to_networkx(mentions=True).edges(data="relation")) == [
        ("c/1", "Redis", "MENTIONS thing")
    ]
    assert view.to_scipy(mentions=True).names == ["c/1", "Redis"]
    asked = "--mentions", "--as", "ben", "--space", store.space
    assert cli("export", tmp_path / "a.csv", *asked, "--json")[1]["mentions"] == 1
    assert "A turn file has no mentions" in cli("export", tmp_path / "a.jsonl", *asked)[2]
