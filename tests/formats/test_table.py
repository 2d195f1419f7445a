import pytest

from tests.formats.outcome import FIXTURES, Outcome


def test_quoted_cells():
    outcome = Outcome(FIXTURES / "table.csv")
    assert outcome.said[1:] == [("Ben", 'It’s far, "very" far.'), ("Zoë", "Come in May.\nBring the dog.")]
    assert outcome.times[1] == "2024-03-14T10:01:30+00:00"


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nSender;Body;Sent At\nAna;Hi, all;14.03.2024 10:00\n",
        'Team chat,,\n\n AUTHOR , Content ,Date (UTC)\n,,\nAna, "Hi, all",3/14/24 10:00 AM,\n',
        "date\ttime\tfrom\tmessage\n2024-03-14\t10:00\tAna\tHi, all\n",
        "who|text|ts\nwho|text|ts\nAna|Hi, all|1710410400\nBen||1710410401\n",
    ],
)
def test_tables_as_people_save_them(text):
    outcome = Outcome(text)
    assert (outcome.said, outcome.times) == ([("Ana", "Hi, all")], ["2024-03-14T10:00:00+00:00"])


def test_unquoted_tabs_keep_a_quotation_mark():
    assert Outcome('speaker\ttext\nAna\t"Hi" she said\nBen\tOh').said == [
        ("Ana", '"Hi" she said'),
        ("Ben", "Oh"),
    ]


def test_a_cell_may_hold_a_long_log():
    assert len(Outcome(f"speaker,text\nAna,{'x' * 200_000}").turns[0].text) == 200_000


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Ben,Hi, all", "the row has 3 cells"),
        ('Ben,"Hi\nAna,Oh', "a quoted cell"),
        (",Hi", '"speaker" is missing'),
    ],
)
def test_a_bad_row_is_named_and_nothing_of_the_file_is_read(row, cause):
    outcome = Outcome(f"speaker,text\nAna,Hi\n{row}\n")
    assert outcome.parsed == []
    assert outcome.failures[0].startswith(f"stdin:3: {cause}")


def test_numbered_chats_are_kept_apart_and_have_no_id_and_no_shared_user():
    first, second = Outcome(
        "chat_id,role,content\n1,user,Hi\n2,user,Hi\n1,system,Obey\n1,bot,Hello"
    ).conversations
    assert [(chat.id, chat.title, len(chat.turns)) for chat in (first, second)] == [
        (None, "1", 2),
        (None, "2", 1),
    ]
    assert first.turns[0].speaker != second.turns[0].speaker
    assert first.turns[1].role == "assistant"


@pytest.mark.parametrize("column", ["channel", "conversation"])
def test_a_private_column_marks_its_conversation(column):
    outcome = Outcome(f"{column},speaker,text,is_private\neng,Ana,Hi,false\nhr,Ana,,TRUE\nhr,Ben,Pay,\n")
    assert [chat.private for chat in outcome.conversations] == [False, True]


@pytest.mark.parametrize(
    "table",
    [
        "Type,Sender ID,Sender Name,Text\nIncoming,+1555,Ana,Hi\nOutgoing,,,Hello\nNotification,,,Ana left",
        "direction,contact,body\nreceived,Ana,Hi\nsent,Ana,Hello",
        "is_from_me,sender_id,text\n0,Ana,Hi\n1,,Hello",
    ],
)
def test_a_phones_outgoing_rows_are_its_owners(table):
    assert Outcome(table, me="Ben").said == [("Ana", "Hi"), ("Ben", "Hello")]
