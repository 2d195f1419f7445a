"""Grants, by hand and from exports."""

import io
import json
from datetime import timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError, NotFoundError
from kgstore.ingest.intake.run import IngestOptions, Intake
from kgstore.ingest.remarks import Remarks
from tests.chats import START, chat

TEAM = chat("team", "Ana: Priya owns the billing service.")
PAY = chat("pay", "Ana: Ben earns 90,000 euros.")


def readable(view):
    return [each.id for each in view.conversations()]


def readers(store):
    return {each.id: list(each.readers) for each in store.owner_view().conversations()}


def export(store, day, members, *, grant=True):
    """An export made on `day`, of a quiet channel with `members` and a busy one."""
    quiet = chat("quiet", "Ana: Hello.", members=members)
    busy = chat("busy", *["Ana: Still here."] * day, apart=timedelta(days=1), members=())
    writer = store._writer
    Intake(writer, writer.current_embedder(), IngestOptions(members=grant), Remarks()).run([[quiet, busy]])


def test_a_conversation_with_no_grant_is_the_owners_alone(store):
    store.ingest(PAY)
    store.ingest(TEAM, readers="everyone")
    assert readable(store.owner_view()) == ["pay", "team"]
    for view in (store.view(), store.view(""), store.view("stranger"), store.view("owner")):
        assert readable(view) == ["team"]


def test_a_view_holds_what_any_of_its_readers_may_read(store):
    store.ingest(TEAM, readers="group:eng")
    store.ingest(PAY, readers="ben")
    assert readable(store.view("ben", "group:eng")) == ["pay", "team"]
    assert readable(store.view("b")) == []


def test_only_the_owner_is_told_who_may_read(store):
    store.ingest(TEAM, readers=["ben", "ana"])
    assert readers(store) == {"team": ["ana", "ben"]}
    assert "readers" not in store.view("ben").conversations()[0].model_dump()


def test_a_revoke_holds_on_the_next_query_of_a_long_lived_view(store):
    store.ingest(TEAM, readers="ben")
    view = store.view("ben")
    assert view.ask("Who owns the billing service?").answer == "Priya"
    store.revoke("ben", "team")
    assert view.ask("Who owns the billing service?").evidence == ()
    store.grant("ben", "team")
    assert view.ask("Who owns the billing service?").answer == "Priya"


def test_a_grant_that_names_an_unknown_conversation_changes_nothing(store):
    store.ingest(TEAM)
    with pytest.raises(NotFoundError, match="tema"):
        store.grant("ben", "team", "tema")
    with pytest.raises(InputError, match="reader"):
        store.grant(" ", "team")
    assert readers(store) == {"team": []}


def test_readers_pass_over_what_is_or_becomes_private(store):
    store.ingest(TEAM, readers="everyone")
    summary = store.ingest(
        *(each.model_copy(update={"private": True}) for each in (TEAM, PAY)), readers="everyone"
    )
    assert (summary.withheld, readers(store)) == ({"private": 2}, {"pay": [], "team": []})


@pytest.mark.parametrize("order", [1, -1])
def test_members_follow_the_export_with_the_newest_message(store, order):
    for day, members in [(2, ("U1", "U2")), (3, ("U1", "U3"))][::order]:
        export(store, day, members)
    assert readers(store)["quiet"] == ["U1", "U3"]


def test_those_who_left_lose_access_even_if_the_flag_is_forgotten(store):
    export(store, 2, ("U1", "U2"))
    export(store, 3, ("U1", "U3"), grant=False)
    assert readers(store)["quiet"] == ["U1"]


def test_an_old_list_of_members_does_not_open_newer_turns(store):
    store.ingest(chat("c", "Ana: One.", "Ana: Two.", members=("U1",)))
    store.ingest(chat("c", "Ana: One.", members=("U1", "U2")), members=True)
    assert readers(store) == {"c": []}


def test_grants_and_revokes_by_hand_always_win(store):
    export(store, 2, ("U1", "U2"))
    store.revoke("U1", "quiet")
    store.grant("U2", "quiet")
    export(store, 3, ("U1",))
    assert store.ingest(chat("quiet", "Ana: Hello."), readers="U1").withheld == {"revoked by hand": 1}
    assert readers(store)["quiet"] == ["U2"]


def test_a_reader_of_one_conversation_in_a_thousand_gets_k_hits(store):
    def turn(text):
        return Turn(speaker="Ana", text=text, at=START, assertions=[("Ana", "like", text)])

    store.ingest(*(Conversation(id=f"c{number}", turns=[turn("tea")]) for number in range(999)))
    store.ingest(
        Conversation(id="his", turns=[turn(f"cold tea in mug {number}") for number in range(12)]),
        readers="ben",
    )
    for method in ("fused", "walk", "pagerank"):
        evidence = store.view("ben").ask("Does Ana like tea?", method=method).evidence
        assert [each.conversation for each in evidence] == ["his"] * 10


def slack_export(folder, members, spoken):
    """An export that lists two private channels, and has a message for each (channel, day) in `spoken`."""
    groups = [{"id": name.upper(), "name": name, "members": members} for name in ("busy", "quiet")]
    contents = {"users.json": [], "channels.json": [], "groups.json": groups}
    for name, day in spoken:
        message = {"user": "U1", "ts": f"{1704067200 + day * 86400}.0", "text": "Hi."}
        contents[f"{name}/2024-01-{day + 1:02d}.json"] = [message]
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8")


@pytest.mark.parametrize(("old", "new"), ["ab", "ba"])
def test_a_folder_of_exports_goes_by_the_newest_even_where_nobody_spoke(store, tmp_path, old, new):
    slack_export(tmp_path / old, ["U1", "U2"], [("busy", 1), ("quiet", 1)])
    slack_export(tmp_path / new, ["U1"], [("busy", 9)])
    store.ingest(tmp_path, members=True)
    assert readers(store) == {"slack:BUSY": ["U1"], "slack:QUIET": ["U1"]}


@pytest.mark.parametrize("what", [{"speaker": "Ana"}, {"conversation": "team"}])
def test_a_revoke_outlives_its_conversation(store, other_store, what):
    store.ingest(TEAM, readers=["ben", "cy"])
    store.revoke("ben", "team")
    store.forget(**what)
    store.owner_view().export(backup := io.StringIO())
    other_store.restore(io.BytesIO(backup.getvalue().encode()))
    for each in (store, other_store):
        later = chat("team", "Ana: Hello.", "Cy: Hello.")
        summary = each.ingest(later, readers=["ben", "cy"], include_forgotten=True)
        assert (summary.withheld, readers(each)) == ({"revoked by hand": 1}, {"team": ["cy"]})
        each.grant("ben", "team")
        assert readers(each) == {"team": ["ben", "cy"]}


def test_a_grant_undoes_a_revoke_from_before_the_conversation_was_emptied(store):
    store.ingest(TEAM)
    store.revoke("ben", "team")
    store.forget(speaker="Ana")
    store.add("team", speaker="Cy", text="Hello.")
    store.grant("ben", "team")
    store.add("team", speaker="Cy", text="Hello again.", readers="ben")
    assert readers(store) == {"team": ["ben"]}
