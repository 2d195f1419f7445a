import io
import json

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError
from tests.interop.chats import SECRET, TEAM, said

ODD = Conversation(
    id="007",
    title="Odd ends",
    account="chatgpt:u1",
    turns=[
        Turn(speaker="Zoë", text="untimed, first\u2028and\r\non two lines"),
        Turn(speaker="Zoë", text="I adopted a greyhound.", at="2024-03-02T10:00:00.123456+05:30", id="t"),
        Turn(speaker="Bot", text="zz", role="assistant", assertions=[]),
        Turn(speaker="Bot", text="aa", role="assistant"),
        said(
            "Zoë", "like", "tea", "2024-03-01", edited_at="2024-03-05T00:00:00Z", speaker_id="U1", thread="t"
        ),
    ],
)
DIRECT = Conversation(
    id="dm", private=True, members=["ana", "ben"], turns=[said("Ana", "owe", "Ben", "2024-02-01")]
)
NO_ID = Conversation(
    title="chat", turns=[said("Mo", "play", f"game {n}", f"2024-01-0{n}") for n in range(1, 5)]
)
GONE = [said("Lee", "hide", f"thing {n}", f"2023-01-0{n}") for n in range(1, 8)]


@pytest.fixture(scope="module")
def original(new_store):
    store = new_store()
    store.ingest(Conversation(turns=GONE))
    store.forget(conversation=store.owner_view().conversations()[0].id)
    store.ingest(TEAM, ODD, NO_ID, readers=["ben", "carl"])
    store.ingest(SECRET, DIRECT, members=True)
    store.grant("ben", "team")
    store.revoke("carl", "team")
    store.alias("Ana", "Annie", readers="ben")
    store.forget(speaker="Priya")
    return store


@pytest.fixture(scope="module")
def backup(original, tmp_path_factory):
    original.owner_view().export(path := tmp_path_factory.mktemp("backup") / "backup.jsonl")
    return path


@pytest.fixture
def graph_of(query):
    """Every label and property of a space, less its name and its key."""

    def graph(store):
        prefix = query("MATCH (space:Space {space: $name}) RETURN space.kg_id AS key", name=store.space)[0][
            "key"
        ]
        rows = query(
            "MATCH (node) WHERE node.kg_id STARTS WITH $prefix OPTIONAL MATCH (node)-[edge]->(other) "
            "RETURN labels(node) AS labels, properties(node) AS node, type(edge) AS type, "
            "properties(edge) AS edge, other.kg_id AS other",
            prefix=prefix,
        )
        lines = (
            json.dumps(row | {"labels": sorted(row["labels"])}, sort_keys=True, default=repr) for row in rows
        )
        return sorted(line.replace(prefix, "").replace(store.space, "") for line in lines)

    return graph


def test_a_restored_backup_is_the_same_graph(original, backup, store, graph_of, cli):
    code, summary, _ = cli("ingest", "--restore", backup, "--space", store.space, "--json")
    assert (code, summary["turns"]) == (0, 15)
    assert graph_of(store) == graph_of(original)
    assert store.view("ben").ask("Where has Ana camped?") == original.view("ben").ask("Where has Ana camped?")
    assert store.restore(io.BytesIO(backup.read_bytes())).unchanged == 15
    assert graph_of(store) == graph_of(original)


def test_what_was_forgotten_or_revoked_stays_so_in_the_new_space(backup, store):
    store.restore(backup)
    summary = store.ingest(SECRET, Conversation(turns=GONE[1:]), TEAM, readers="carl")
    assert (summary.turns, summary.skipped) == (0, {"forgotten": 7})
    assert store.readers("team") == ["ben"]


def test_a_plain_ingest_loads_the_turns_and_grants_nothing(original, backup, store):
    assert store.ingest(backup, readers="dan").withheld == {"private": 1}
    assert store.owner_view().stats() == original.owner_view().stats()
    assert store.view("ben", "ana").conversations() == []
    assert store.ingest(SECRET).turns == 1


def test_an_old_backup_does_not_undo_a_revoke_or_a_forget(backup, store):
    store.restore(backup)
    store.revoke("ben", "team")
    store.forget(conversation="007")
    store.restore(backup)
    assert (store.readers("team"), store.readers("007")) == ([], None)


def test_a_space_with_only_markers_is_restored(store, other_store, tmp_path):
    store.ingest(TEAM)
    store.forget(conversation="team")
    store.owner_view().export(tmp_path / "backup.jsonl")
    other_store.restore(tmp_path / "backup.jsonl")
    assert other_store.ingest(TEAM).skipped == {"forgotten": 4}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[1:], "stdin: is not a backup"),
        *((lambda lines, end=end: lines[:end], "is not a whole backup") for end in (1, 5, -3, -1)),
        (lambda lines: [*lines[:-2], lines[-1]], "is not a whole backup"),
        (lambda lines: [b'{"kgstore": "backup", "version": 99}\n', *lines[1:]], "Upgrade kgstore"),
        (lambda lines: [*lines[:3], lines[3][:20]], "stdin:4: is not a JSON object"),
        (lambda lines: [*lines[:3], b'{"kgstore": "forgotten", "key": "x"}'], 'stdin:4: "forgotten.key"'),
    ],
)
def test_a_damaged_backup_stores_nothing(backup, store, damage, cause):
    with pytest.raises(InputError, match=cause):
        store.restore(io.BytesIO(b"".join(damage(backup.read_bytes().splitlines(keepends=True)))))
    assert store.owner_view().stats().turns == 0


def test_restore_takes_no_other_grants(backup, cli):
    assert cli("ingest", "--restore", backup, "--reader", "everyone")[0] == 2


def test_a_backup_of_version_1_restores_with_no_end_mark(store):
    lines = [
        {"kgstore": "backup", "version": 1},
        {"conversation": "c", "speaker": "Ana", "text": "I like tea.", "id": "1"},
        {"kgstore": "conversation", "id": "c", "grants": [["ben", "ingest"]], "revoked": ["cy"]},
        {"kgstore": "alias", "names": ["Ana", "Annie"], "readers": ["ben"]},
    ]
    store.restore(io.BytesIO("\n".join(map(json.dumps, lines)).encode()))
    assert [view.ask("What does Annie like?").answer for view in (store.view("ben"), store.owner_view())] == [
        "tea"
    ] * 2
    store.add("c", speaker="Ana", text="Hi.", readers="cy")
    assert store.readers("c") == ["ben"]
