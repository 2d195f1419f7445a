"""`Store.add`: ids, corrections, assertions and metadata."""

import io

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError
from kgstore.ingest.notes import in_own_words
from kgstore.recall.citations import sources_in
from tests.chats import graph_of

METADATA = {"ticket": 7, "weights": [0.25, 2.0, 2**70], "by": {"näme": "\ud83d", "none": None}}
KEPT = METADATA | {"by": {"näme": "\ufffd", "none": None}}


def test_the_same_id_again_corrects_the_turn_in_its_place(store):
    first = store.add("c", speaker="Ana", text="I live in Berlin.", id="1", thread="t")
    store.add("c", speaker="Ben", text="Nice.", id="2")
    assert store.add("c", speaker="Ana", text="I live in Berlin.", id="1") == first
    second = store.add("c", speaker="Ana", text="I live in Bern.", id="1")
    store.ingest(Conversation(id="c", turns=[first]))
    view = store.owner_view()
    assert (second.at, second.thread) == (first.at, "t")
    assert [turn.text for turn in view.read("c")] == ["I live in Bern.", "Nice."]
    assert [value.value for value in view.ask("Where does Ana live?").relations[0].values] == ["Bern"]
    with pytest.raises(InputError, match="another speaker's turn"):
        store.add("c", speaker="Ben", text="I live in Rome.", id="1")
    store.forget(conversation="c", turn="1")
    with pytest.raises(InputError, match="was forgotten"):
        store.add("c", speaker="Ana", text="I live in Bern.", id="1")


def test_metadata_comes_back_with_the_turn_survives_a_backup_and_is_forgotten(store, other_store, driver):
    own = {"assertions": [("Priya", "own", "billing")], "url": "https://example.org/1", "metadata": METADATA}
    store.add("c", speaker="Ana", text="Priya has the billing service and its invoices.", id="1", **own)
    store.add("c", speaker="Ana", text="Thanks.")
    view = store.owner_view()
    assert view.ask("Who owns billing?").answer == "Priya"
    for result in (view.ask("Who owns billing?"), view.show("Priya"), view.read("c"), view.reports()):
        source = next(sources_in(result))
        assert (source.url, source.metadata) == (own["url"], KEPT)
    view.export(backup := io.StringIO())
    other_store.restore(io.BytesIO(backup.getvalue().encode()))
    assert other_store.owner_view().read("c") == view.read("c")
    store.forget(conversation="c", turn="1")
    assert "ticket" not in str(graph_of(driver, store))


@pytest.mark.parametrize(
    "fields",
    [
        {"metadata": {"a": float("nan")}},
        {"metadata": {"a": {1, 2}}},
        {"metadata": {"a": "x" * 20_000}},
        {"metadata": {"a": eval("[" * 30 + "]" * 30)}},
        {"url": "javascript:alert(1)"},
        {"assertions": [("Ana", "like")]},
        {"id": " "},
    ],
)
def test_what_cannot_be_stored_is_refused_by_name(store, fields):
    with pytest.raises(InputError, match=f"^{next(iter(fields))} is not usable"):
        store.add("c", speaker="Ana", text="Hi.", **fields)


@pytest.mark.parametrize(
    ("note", "spoken"),
    [
        ("User is allergic to peanuts", "I am allergic to peanuts"),
        ("The user no longer watches TV. User doesn’t fly.", "I no longer watch TV. I don't fly."),
        ("- user studies law\n- User usually goes by bus", "- I study law\n- I usually go by bus"),
        ("In May the user bought a car for the user's son.", "In May I bought a car for my son."),
        ("User stories are due. User interface work goes on. A user's cart has a new user added.", None),
    ],
)
def test_the_user_of_a_note_is_its_speaker(note, spoken):
    assert in_own_words(Turn(speaker="Ana", text=note, role="note")).text == (spoken or note)
    assert in_own_words(Turn(speaker="Ana", text=note)).text == note
