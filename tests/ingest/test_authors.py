"""A turn that was stored under a shared name or id moves to its author when its export is ingested again."""

import io
import json

import pytest

from kgstore.formats.shared.authors import as_exported
from tests.formats.outcome import Outcome
from tests.formats.test_authors import LIST, discord, messenger
from tests.mails import mail, mbox

EXPORTS = {
    "list": mbox(
        mail(
            1, "Ana via Choir <choir@x.org>", "choir@x.org", "I live in Oslo.", reply_to="Ana <a@x>", **LIST
        ),
        mail(2, "Ben via Choir <choir@x.org>", "choir@x.org", "I live in Rome.", after=1, **LIST),
    ),
    "relay": "[2024-03-14 10:00] <cy> Where do you all live?\n"
    "[2024-03-14 10:01] <gw> <Ana> I live in Oslo.\n[2024-03-14 10:02] <gw> <Ben> I live in Rome.\n",
    "webhook": json.dumps(discord("5", ({"id": "7", "name": "Ana", "isBot": True}, "I live in Oslo."))),
    "deleted": json.dumps(messenger("Facebook user")(1)),
}


def ingest(store, export, **options):
    return store.ingest(io.BytesIO(export.encode()), **options)


def contents(store):
    view = store.owner_view()
    return [
        (chat.readers, [(turn.speaker, turn.text) for turn in view.read(chat.id)])
        for chat in view.conversations()
    ]


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_ingesting_again_repairs_what_was_stored_as_exported(store, other_store, export):
    [chat] = Outcome(export).conversations
    store.ingest(chat.model_copy(update={"turns": tuple(map(as_exported, chat.turns))}), members=True)
    assert ingest(store, export, members=True).turns > 0
    assert ingest(store, export, members=True).turns == 0
    ingest(other_store, export, members=True)
    assert contents(store) == contents(other_store)


@pytest.mark.parametrize("kind", ["list", "relay"])
def test_each_author_has_their_own_home(store, kind):
    ingest(store, EXPORTS[kind])
    homes = [store.owner_view().ask(f"Where does {name} live?").answer for name in ("Ana", "Ben")]
    assert homes == ["Oslo", "Rome"]


def test_an_account_that_was_deleted_since_the_last_export_is_no_collision(store):
    ana, deleted = {"id": "9", "name": "Ana"}, {"id": "456226577798135808", "name": "Deleted User"}
    ingest(store, json.dumps(discord("5", (ana, "Bye."))))
    ingest(store, json.dumps(discord("5", (deleted, "Bye."), ({"id": "8", "name": "Ben"}, "She left."))))
    assert contents(store) == [((), [("Deleted User", "Bye."), ("Ben", "She left.")])]


def store_as_exported(store, export):
    [chat] = Outcome(export).conversations
    store.ingest(chat.model_copy(update={"turns": tuple(map(as_exported, chat.turns))}))


@pytest.mark.parametrize(
    ("kind", "forgotten", "left"),
    [
        ("list", "Ana via Choir", ["Ben"]),
        ("relay", "gw", ["cy"]),
        ("webhook", "Ana", []),
        ("deleted", "Facebook user", []),
    ],
)
def test_a_speaker_who_was_forgotten_as_exported_stays_forgotten(store, kind, forgotten, left):
    store_as_exported(store, EXPORTS[kind])
    store.forget(speaker=forgotten)
    ingest(store, EXPORTS[kind])
    assert {speaker for _, turns in contents(store) for speaker, _ in turns} == set(left)


def test_a_longer_log_repairs_the_relayed_lines_of_a_shorter_one(store, other_store):
    longer = EXPORTS["relay"] + "[2024-03-14 10:03] <gw> <Ana> I adopted a cat.\n"
    store_as_exported(store, EXPORTS["relay"])
    ingest(store, longer)
    ingest(other_store, longer)
    assert contents(store) == contents(other_store)
