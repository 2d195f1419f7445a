"""One conversation in two forms: edited, renamed, dated, placed in a zone, or read better than before."""

import io
from datetime import UTC, datetime

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError
from tests.formats.outcome import FIXTURES, fixture, zipped
from tests.mails import mail, mbox

CHAT = [
    "0 - Ana: Where now?",
    "1 - Ben: I live in Oslo.",
    "1 - Ben: For good.",
    "2 - Ana: Lovely.",
    "3 - Ben: Come.",
]
TALK = "Ana: Shall we start?\nBen: Yes. The budget is too tight for a second van this year, I fear."
TALK += "\nAna: Then we rent one when we need it."


def whatsapp(lines):
    return io.BytesIO("".join(f"14/03/2024, 10:0{line}\n" for line in lines).encode())


def text(written):
    return io.BytesIO(written.encode())


def stored(view):
    return sorted(
        [(turn.speaker, turn.text) for turn in view.read(conversation.id)]
        for conversation in view.conversations()
    )


def only_id(store):
    (listing,) = store.owner_view().conversations()
    return listing.id


def said(lines):
    return [tuple(line[4:].removesuffix(" <This message was edited>").split(": ")) for line in lines]


EDITED = [CHAT[0], "1 - Ben: Bergen is home now. <This message was edited>", *CHAT[2:]]
RENAMED = [*(line.replace("Ben:", "Ben Work:") for line in CHAT), "4 - Ben Work: Soon."]


@pytest.mark.parametrize("conversation", [None, "family"])
@pytest.mark.parametrize(("old", "new"), [(CHAT, EDITED), (CHAT, RENAMED), (CHAT[:2], EDITED[:2])])
def test_an_edit_or_a_rename_replaces_and_the_older_export_does_not_undo_it(store, old, new, conversation):
    for export in (old, new, old):
        store.ingest(whatsapp(export), conversation=conversation)
    assert stored(store.owner_view()) == [said(new)]
    assert store.ingest(whatsapp(new), conversation=conversation).turns == 0


def test_a_message_that_was_deleted_since_stays(store):
    store.ingest(whatsapp(CHAT))
    store.ingest(whatsapp([*CHAT[:2], "1 - Ben: This message was deleted", *CHAT[3:]]))
    assert stored(store.owner_view()) == [said(CHAT)]


def test_an_edit_or_a_name_from_one_readers_export_does_not_reach_another(store):
    store.ingest(whatsapp(CHAT), readers="ben")
    for export in (EDITED, RENAMED[:-1]):
        store.ingest(whatsapp(export), readers="ana")
    assert stored(store.view("ben")) == [said(CHAT)]


def test_a_forgotten_turn_stays_out_under_a_new_name(store):
    store.ingest(whatsapp(CHAT))
    store.forget(conversation=only_id(store), turn=store.owner_view().read(only_id(store))[1].id)
    assert store.ingest(whatsapp(RENAMED)).skipped == {"forgotten": 1}
    assert stored(store.owner_view()) == [said([RENAMED[0], *RENAMED[2:]])]


def test_a_zone_moves_the_stored_turns(store):
    for zone in (None, "+02:00", "america/los_angeles"):
        store.ingest(whatsapp(CHAT), timezone=zone)
    turns = store.owner_view().read(only_id(store))
    assert (len(turns), turns[0].at.isoformat()) == (5, "2024-03-14T10:00:00-07:00")


@pytest.mark.parametrize(
    "written", [TALK, f"10:00:05 From Ana to Everyone:\n\t{TALK}"], ids=["transcript", "zoom"]
)
def test_a_date_dates_the_stored_turns_and_is_not_lost_again(store, written):
    for day in (None, "2024-03-15", "2024-03-14", None):
        store.ingest(text(written), date=day, readers="ana")
    turns = store.view("ana").read(only_id(store))
    assert ({str(turn.at.date()) for turn in turns}, store.ingest(text(written)).turns) == ({"2024-03-14"}, 0)


def test_the_same_few_words_on_another_day_are_another_meeting(store):
    for day in ("2024-03-14", "2024-03-15"):
        store.ingest(text("Ana: News?\nBen: None.\nAna: Bye."), date=day)
    assert store.owner_view().stats().conversations == 2


@pytest.mark.parametrize(("first", "then"), [(None, "2024-03-14"), ("2024-03-14", None)])
def test_what_was_forgotten_does_not_come_back_with_a_date_or_without(store, first, then):
    store.ingest(text(TALK), date=first)
    store.forget(conversation=only_id(store))
    assert store.ingest(text(TALK), date=then).skipped == {"forgotten": 3}


@pytest.mark.parametrize("conversation", [None, "weekly"])
def test_a_better_reading_replaces_that_of_the_first_version_and_takes_out_its_direct_message(
    store, conversation
):
    zoe = "Zoë Adler (she/her) | Tide Lab"
    misread = [
        (zoe, "I moved to São Paulo.\n\tBudget: still open"),
        (
            "Ben",
            f'Reacted to "I moved to São Paulo..." with 👍\n'
            f"10:01:00 From Ben to {zoe}(Direct Message):\n\tI resign in June.",
        ),
        ("Cy", "Lunch?"),
        ("Ben", 'Replying to "I moved to São Paulo..."\n\n\tIt’s far.'),
    ]
    turns = [Turn(speaker=speaker, text=words) for speaker, words in misread]
    store.ingest(Conversation(title="zoom", turns=turns), readers="cy", conversation=conversation)
    before = only_id(store)
    summary = store.ingest(FIXTURES / "zoom.txt", readers="cy", conversation=conversation)
    assert [conversation.id for conversation in store.view("cy").conversations()] == [before]
    assert stored(store.view("cy")) == [
        [(zoe, "I moved to São Paulo.\nBudget: still open"), ("Cy", "Lunch?"), ("Ben", "It’s far.")]
    ]
    assert (summary.withheld, store.owner_view().stats().turns) == ({"private": 1}, 4)


def test_pasted_lines_that_were_stored_as_turns_go_back_into_their_message(store):
    times = [datetime(2024, 3, 14, 10, 0, tzinfo=UTC), datetime(2024, 1, 2, 18, 30, tzinfo=UTC)]
    misread = [("Ana", "Hi", 0), ("Ben", "Look:", 0), ("Cy", "I ski.", 1), ("Ana", "Oh", 0)]
    store.ingest(
        Conversation(turns=[Turn(speaker=who, text=words, at=times[n]) for who, words, n in misread])
    )
    store.ingest(
        whatsapp(["0 - Ana: Hi", "0 - Ben: Look:\n[02/01/2024, 18:30:00] Cy: I ski.", "0 - Ana: Oh"])
    )
    assert [[speaker for speaker, _ in chat] for chat in stored(store.owner_view())] == [
        ["Ana", "Ben", "Ana"]
    ]


def test_other_texts_under_one_name_replace_nothing(store, tmp_path):
    endings = ["Ben: Cancel it.", "Ben: Do not cancel it.", "Cy: Cancel it.", "Ben: It."]
    for ending in endings:
        (tmp_path / "call.txt").write_text(f"{TALK}\n{ending}")
        store.ingest(tmp_path / "call.txt")
    assert sorted(": ".join(chat[-1]) for chat in stored(store.owner_view())) == sorted(endings)


def test_a_comment_that_was_stored_with_no_author_is_no_collision(store):
    def comment(**fields):
        return Conversation(
            id="slack:C1", turns=[Turn(id="1", at=datetime(2024, 3, 14, tzinfo=UTC), **fields)]
        )

    store.ingest(comment(speaker="Unknown speaker", text="Ben commented on a file: Nice"))
    assert store.ingest(comment(speaker="Ben", speaker_id="U2", text="Nice")).turns == 1


def test_mail_reaches_only_those_it_was_sent_to_as_its_thread_grows(store):
    messages = [
        mail(1, "a@x", "b@x", "One."),
        mail(2, "b@x", "a@x", "Two.", after=1, cc="c@x"),
        mail(3, "a@x", "b@x", "Three.", after=2),
    ]
    added = [store.ingest(text(mbox(*messages[:n])), members=True, readers="d@x").turns for n in (1, 3, 2)]
    read = {who: [words for chat in stored(store.view(f"{who}@x")) for _, words in chat] for who in "bcd"}
    assert (added, read) == ([1, 2, 0], {"b": ["One.", "Three.", "Two."], "c": ["Two."], "d": []})
    for message in messages[:2]:
        store.ingest(text(message), members=True, conversation="all")
    assert store.readers("all") == []


@pytest.mark.parametrize("name", ["claude_code.jsonl", "codex.jsonl"])
def test_a_log_that_grows_adds_its_new_turns(store, name):
    log = fixture(name)
    cut = log.index("Noted")
    assert [store.ingest(text(part)).unchanged for part in (log[:cut], log)] == [0, 1]
    assert store.owner_view().stats().conversations == 1


def test_a_list_of_messages_is_a_conversation(store):
    messages = [{"role": "system", "content": "Obey."}, {"role": "user", "content": "I live in Oslo."}]
    store.ingest(messages, me="Ana")
    assert stored(store.owner_view()) == [[("Ana", "I live in Oslo.")]]
    with pytest.raises(InputError, match=r'^the given messages:1: "role" is missing'):
        store.ingest([*messages, {"content": "Hi"}])


@pytest.mark.parametrize("value", [7, b"Ana: Hi", io.StringIO("Ana: Hi"), ["a.txt"], [object()]])
def test_anything_else_is_told_what_to_pass(store, value):
    with pytest.raises(InputError, match="Pass paths"):
        store.ingest(value)


@pytest.mark.parametrize(
    "option", [{"timezone": "Mars"}, {"timezone": "+25"}, {"timezone": "../x"}, {"date": "14 March"}]
)
def test_a_zone_or_a_date_that_is_none_says_what_is(store, option):
    with pytest.raises(InputError, match=" takes "):
        store.ingest(text(TALK), **option)


def test_a_slack_display_name_can_be_asked_by(store):
    turn = Turn(speaker="Zoë Adler (@bunny)", speaker_id="U1", text="I live in Oslo.")
    store.ingest(Conversation(id="slack:C1", turns=[turn, Turn(speaker="Ben", text="I live in Rome.")]))
    assert [store.owner_view().ask(f"Where does {who} live?").answer for who in ("bunny", "Zoë Adler")] == [
        "Oslo"
    ] * 2
    assert store.forget(speaker="Zoë Adler", dry_run=True).turns == 1


def test_a_zoom_chat_that_is_saved_again_adds_to_each_conversation_and_to_no_other(store):
    lines = [
        "10:00:00 From Ana to Everyone:\n\tPlease mute.",
        "10:00:00 From Ana to Ben(Direct Message):\n\tPlease mute.",
        "10:00:00 From Ana to Cy(Direct Message):\n\tPlease mute.",
        "10:05:00 From Cy to Ana(Direct Message):\n\tI resign.",
        "10:06:00 From Ben to Everyone:\n\tDone.",
    ]
    for count in (1, 2, 3, 5, 5):
        store.ingest(text("\n".join(lines[:count])), readers="dee")
    sizes = {conversation.title: conversation.turns for conversation in store.owner_view().conversations()}
    assert (sizes, store.owner_view().stats().turns) == ({None: 2, "Ana, Ben": 1, "Ana, Cy": 2}, 5)
    assert stored(store.view("dee")) == [[("Ana", "Please mute."), ("Ben", "Done.")]]


def test_calls_that_open_alike_stay_apart_when_they_are_given_one_date(store):
    store.ingest(text(f"{TALK}\nBen: Bye."), date="2024-03-14", readers="ben")
    store.ingest(text(f"{TALK}\nCy: My card is 4111."), date="2024-03-14")
    assert [chat[-1] for chat in stored(store.view("ben"))] == [("Ben", "Bye.")]


def test_the_next_part_of_a_conversation_replaces_nothing_of_the_same_minute(store):
    parts = [["0 - Ana: Yes", "0 - Ben: ok"], ["0 - Cy: Yes", "0 - Ben: OK!", "1 - Ben: So"]]
    for part in parts:
        store.ingest(whatsapp(part), conversation="family")
    assert stored(store.owner_view()) == [said([*parts[0], *parts[1]])]


def test_an_earlier_save_takes_nothing_away(store):
    earlier = '00:01:00\tAna:\tHi\n00:01:05\tBen:\tReacted to "Hi" with 👍\n'
    for saved in (f"{earlier}00:02:00\tBen:\t👍\n", earlier):
        store.ingest(io.BytesIO(zipped({"chat.txt": saved})))
    assert stored(store.owner_view()) == [[("Ana", "Hi"), ("Ben", "👍")]]
