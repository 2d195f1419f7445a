"""Chats with no id: which stored conversation an export joins, and who reads what then."""

from datetime import timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import IngestError
from tests.chats import START, chat, graph_of, overtaken

STOCK = ["Agent: Welcome to support.", "Customer: Hello.", "Agent: How can I help?"]


def export(first, last, *, hours=0, title=None):
    """Messages `first` to `last` of one chat, from a phone whose clock is `hours` ahead."""
    turns = [
        Turn(
            speaker="AB"[n % 2], text=f"Line {n}", at=START + timedelta(hours=hours, minutes=n), assertions=()
        )
        for n in range(first, last + 1)
    ]
    return Conversation(turns=turns, title=title)


def transcript(*lines):
    return Conversation(
        turns=[Turn(speaker=who, text=text) for who, text in (line.split(": ") for line in lines)]
    )


def sizes(view):
    return sorted(conversation.turns for conversation in view.conversations())


def only_id(view):
    (listing,) = view.conversations()
    return listing.id


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("his", "hers"),
    [
        (export(0, 4, title="his"), export(0, 8, title="hers")),
        (export(4, 8), export(0, 8)),
        (export(0, 8), export(0, 8)),
        (transcript(*STOCK), transcript(*STOCK, "Customer: My card is 4111.")),
    ],
)
def test_each_reader_has_what_a_store_of_their_export_alone_would(new_store, order, his, hers):
    shared, exports = new_store(), {"ben": his, "ana": hers}
    for reader in [*exports][::order] * 2:
        shared.ingest(exports[reader], readers=reader)
    for reader, conversation in exports.items():
        (alone := new_store()).ingest(conversation, readers=reader)
        assert shared.view(reader).conversations() == alone.view(reader).conversations()
        assert sizes(shared.view(reader)) == [len(conversation.turns)]


@pytest.mark.parametrize(
    ("readers", "his", "hers"), [("ben", 13, 9), ("ana", 5, 13), (["ana", "ben"], 13, 13)]
)
def test_next_months_export_joins_the_copy_of_those_it_names(store, readers, his, hers):
    store.ingest(export(0, 4), readers="ben")
    store.ingest(export(0, 8), readers="ana")
    store.ingest(export(2, 12), readers=readers)
    assert (sizes(store.view("ben")), sizes(store.view("ana"))) == ([his], [hers])
    assert store.owner_view().stats().conversations == 2


def test_a_longer_export_for_nobody_gives_the_stored_readers_nothing(store, driver):
    store.ingest(export(0, 4), readers=["ana", "ben"])
    before = graph_of(driver, store)
    with pytest.raises(
        IngestError, match=r"--reader ana --reader ben, or keep a copy apart with --conversation"
    ):
        store.ingest(export(2, 12))
    assert store.ingest(export(1, 4)).unchanged == 4
    assert graph_of(driver, store) == before
    store.ingest(export(2, 12), conversation="mine")
    assert (sizes(store.view("ben")), sizes(store.owner_view())) == ([5], [5, 11])


def test_an_export_for_one_of_two_readers_gives_the_other_nothing(store):
    store.ingest(export(0, 4), readers=["ana", "ben"])
    assert store.ingest(export(0, 4), readers="ana").turns == 0
    store.ingest(export(0, 8), readers="ana")
    assert (sizes(store.view("ben")), sizes(store.view("ana"))) == ([5], [5, 9])


def test_a_latecomer_gets_a_copy_without_what_came_before(store):
    store.ingest(export(0, 8), readers="ana")
    store.ingest(export(4, 10), readers=["ana", "ben"])
    assert (sizes(store.view("ben")), sizes(store.view("ana"))) == ([7], [11])


@pytest.mark.parametrize("source", [export(0, 4), transcript(*STOCK)])
def test_the_same_file_again_with_more_readers_or_none_is_one_conversation(store, source):
    for readers in ((), "ben", ["ana", "ben"], (), "everyone"):
        store.ingest(source, readers=readers)
    assert [conversation.readers for conversation in store.owner_view().conversations()] == [
        ("ana", "ben", "everyone")
    ]


def test_an_untimed_opening_joins_only_where_it_names_every_reader(store):
    store.ingest(transcript(*STOCK), readers="ben")
    store.ingest(transcript(*STOCK, "Customer: My card is 4111."))
    assert sizes(store.view("ben")) == [3]
    store.ingest(transcript(*STOCK, "Customer: Never mind.", "Agent: Bye."), readers="ben")
    assert (sizes(store.view("ben")), sizes(store.owner_view())) == ([5], [4, 5])


def test_a_given_id_always_joins(store):
    store.ingest(export(0, 4), readers="ben")
    store.ingest(export(0, 8), readers="ana", conversation=only_id(store.view("ben")))
    assert sizes(store.view("ben")) == sizes(store.view("ana")) == [9]


@pytest.mark.parametrize("emptied", [False, True])
@pytest.mark.parametrize("readers", ["ben", ["ana", "ben"]])
def test_no_new_copy_undoes_a_revoke(store, readers, emptied):
    store.ingest(export(0, 5), readers=["ana", "ben"])
    store.revoke("ben", only_id(store.owner_view()))
    for speaker in "AB" * emptied:
        store.forget(speaker=speaker)
    summary = store.ingest(export(1, 9), readers=readers, include_forgotten=True)
    assert (summary.withheld, sizes(store.view("ben"))) == ({"revoked by hand": 1}, [])


def test_two_ingests_at_once_do_not_both_take_over_the_owners_copy(store):
    store.ingest(export(0, 4))
    with overtaken(store, None, lambda other: other.ingest(export(0, 4), readers="ben")):
        store.ingest(export(0, 8), readers="ana")
    assert (sizes(store.view("ben")), sizes(store.view("ana"))) == ([5], [9])


def test_tables_that_both_number_their_rows_from_1_stay_apart(store):
    for day, name in enumerate(["tea", "rum"]):
        numbered = chat(
            None, *(f"{who}: I like {name}." for who in "ABAB"), start=START + timedelta(days=day)
        )
        store.ingest(numbered)
        assert store.owner_view().stats().turns == 4
        store.forget(conversation=only_id(store.owner_view()))
    store.ingest(
        *(chat(None, *(f"{who}: {n}" for who in "ABAB"), start=START.replace(year=2000 + n)) for n in (1, 2))
    )
    assert sizes(store.owner_view()) == [4, 4]


class TestForgotten:
    @pytest.mark.parametrize(("first", "then"), [(None, None), ("family", None), (None, "family")])
    @pytest.mark.parametrize("hours", [0, -11, 5.75])
    def test_a_chat_stays_out_in_any_zone_under_any_id_and_for_any_reader(self, store, first, then, hours):
        store.ingest(export(0, 7), conversation=first, readers="ana")
        store.forget(conversation=only_id(store.owner_view()))
        later = export(2, 11, hours=hours)
        assert store.ingest(later, conversation=then, readers="ben").skipped == {"forgotten": 10}
        assert store.ingest(later, conversation=then, include_forgotten=True).turns == 10

    @pytest.mark.parametrize("hours", [0, 2])
    def test_a_chat_stays_out_that_had_lost_a_speaker_before(self, store, hours):
        store.ingest(export(0, 7))
        store.forget(speaker="A")
        store.forget(conversation=only_id(store.owner_view()))
        assert store.ingest(export(1, 9, hours=hours)).skipped == {"forgotten": 9}

    def test_the_same_words_in_another_week_are_another_chat(self, store):
        store.ingest(export(0, 7))
        store.forget(conversation=only_id(store.owner_view()))
        assert store.ingest(export(0, 7, hours=7 * 24)).turns == 8

    @pytest.mark.parametrize("later", [export(0, 9), export(0, 9, hours=3)])
    def test_a_turn_stays_out_of_every_new_copy(self, store, later):
        store.ingest(export(0, 4), readers="ana")
        source = store.owner_view().ask("Line 3").evidence[0]
        store.forget(conversation=source.conversation, turn=source.id)
        assert store.ingest(later, readers="ben").skipped == {"forgotten": 1}
        assert sizes(store.view("ben")) == [9]

    def test_a_transcript_stays_out_and_does_not_keep_out_others_that_open_alike(self, store):
        store.ingest(transcript(*STOCK), conversation="ticket", readers="ben")
        store.forget(conversation="ticket")
        longer = transcript(*STOCK, "Customer: My card is 4111.")
        attempts = [(transcript(*STOCK), "ana"), (longer, "ben"), (longer, ()), (longer, "ana")]
        assert [store.ingest(attempt, readers=readers).turns for attempt, readers in attempts] == [0, 0, 0, 4]

    def test_another_readers_copy_goes_on(self, store):
        store.ingest(export(0, 4), readers="ben")
        store.ingest(export(0, 8), readers="ana")
        store.forget(conversation=only_id(store.view("ana")))
        assert [store.ingest(export(0, 9), readers=reader).turns for reader in ("ana", (), "ben")] == [
            0,
            0,
            5,
        ]


class TestCollidingIds:
    STORED = chat("1", "Ana: My card is 4111.", "Agent: Thanks.")

    @pytest.mark.parametrize(
        "other",
        [
            chat("1", "Cy: Where is my parcel?", "Agent: Thanks.", "Cy: Bye.", members=("U9",)),
            chat("1", "Ana: Where is my parcel?", "Agent: On its way.", start=START + timedelta(days=9)),
        ],
    )
    def test_the_conversation_is_refused_and_nothing_of_it_is_written_or_granted(self, store, driver, other):
        store.ingest(self.STORED, readers="ana")
        before = graph_of(driver, store)
        with pytest.raises(IngestError, match=r'^Conversation "1" was not stored: .*--conversation\.$'):
            store.ingest(other, readers="cy", members=True)
        assert graph_of(driver, store) == before

    def test_in_one_run_the_first_and_the_others_are_stored(self, store):
        with pytest.raises(
            IngestError, match='its turn "1" is by Cy, and that id already belongs to a turn by Ana'
        ):
            store.ingest(self.STORED, chat("1", "Cy: Hi."), chat("2", "Cy: Hi."))
        assert [conversation.speakers for conversation in store.owner_view().conversations()] == [
            ("Agent", "Ana"),
            ("Cy",),
        ]

    def test_ids_tell_speakers_apart_where_both_turns_have_one(self, store):
        def said(name, speaker_id):
            return Conversation(id="c", turns=[Turn(id="1", speaker=name, speaker_id=speaker_id, text="Hi.")])

        store.ingest(said("Sam", "U1"))
        assert store.ingest(said("Samuel", "U1")).turns == 1
        with pytest.raises(IngestError, match=r"Samuel \(U2\)"):
            store.ingest(said("Samuel", "U2"))

    def test_the_user_of_an_ai_chat_can_be_given_another_name(self, store):
        store.ingest(chat("chatgpt:1", "me: I like tea."))
        assert store.ingest(chat("chatgpt:1", "Ana: I like tea.")).turns == 1
