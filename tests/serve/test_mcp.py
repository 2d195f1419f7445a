import asyncio
import json
import os
import sys
from collections import defaultdict
from datetime import timedelta

import pytest
from mcp import Client, StdioServerParameters

from kgstore import Conversation
from kgstore.mcp import create_server
from tests.chats import START, chat, rambling
from tests.interop.chats import SECRET, TEAM, said

QUESTION = {"question": "Where has Ana camped?"}
REQUIRED = QUESTION | {"text": "camp", "conversation": "team", "name": "Ana"}


def call(server, tool, **arguments):
    """The tool's structured result, or the text of its error."""

    async def session():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(session())
    return result.content[0].text if result.is_error else result.structured_content


def size(reply):
    return len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())


def tools(server):
    return {tool.name: list(tool.input_schema["properties"]) for tool in asyncio.run(server.list_tools())}


def test_tools_show_a_reader_what_a_store_with_nothing_else_would(store, other_store):
    store.ingest(SECRET, readers="priya")
    for target in (store, other_store):
        target.ingest(TEAM, readers="ben")
    shared, alone = create_server(store, ["ben"]), create_server(other_store, ["ben"])
    assert call(shared, "ask", **QUESTION) == call(alone, "ask", **QUESTION)
    assert call(shared, "ask", **QUESTION) == store.view("ben").ask(**QUESTION).model_dump(mode="json")
    assert call(shared, "show", name="Ana") == store.view("ben").show("Ana").model_dump(mode="json")
    assert call(shared, "overview", question="Themes?") == call(alone, "overview", question="Themes?")
    assert call(shared, "overview", question="Themes?").keys() >= {"answered", "reports"}
    assert 'Nothing is known of "Priya"' in call(shared, "show", name="Priya")
    assert [hit["id"] for hit in call(shared, "ask", **QUESTION, at="2024-03-01")["evidence"]] == ["1"]


def test_a_reply_has_its_confidence_and_only_the_passage_of_a_long_turn(store):
    server = create_server(store, ["ben"])
    stored = call(server, "remember", text=rambling("I live in Lisbon.", 30))
    assert (stored["excerpt"], stored["text"][:21], len(stored["text"]) < 1_000) == (
        True,
        "The agenda for week 0",
        True,
    )
    answer = call(server, "ask", question="Where do I live?")
    assert 0 < answer["confidence"] <= 1
    (value,) = call(server, "show", name="Lisbon")["relations"][0]["values"]
    for (source,) in (answer["sources"], answer["evidence"], value["sources"]):
        assert (source["excerpt"], source["text"][-17:]) == (True, "I live in Lisbon.")


def test_no_tool_takes_a_space_or_a_reader_and_none_writes_as_another(store):
    filters = ["conversations", "speakers", "since", "until"]
    reading = {
        "ask": ["question", "k", "at", *filters],
        "search": ["text", "k", "sort", "at", *filters],
        "read": ["conversation", "turn", "around", "forwards", "after", "offset", "limit"],
        "conversations": ["text", "sort", "after", "limit", *filters],
        "show": ["name", "limit", *filters],
        "overview": ["question", "method", "limit", *filters],
        "context": ["question", "max_characters", "k", "at", *filters],
    }
    writing = {"remember": ["text", "metadata"], "forget": ["conversation", "turn"]}
    assert tools(create_server(store, ["ben"])) == reading | writing
    assert tools(create_server(store, ["ben"], read_only=True)) == reading
    assert tools(create_server(store, [" everyone", "ben"])) == reading


def test_a_filter_holds_however_an_agent_writes_it(store):
    store.ingest(TEAM, readers="ben")
    server = create_server(store, ["ben"])
    for written in (
        {"speakers": ["Ben"]},
        {"speakers": '["Ben"]', "since": 2024},
        {"speaker": "Ben", "until": ""},
    ):
        assert [hit["id"] for hit in call(server, "search", text="camp", **written)["evidence"]] == ["2"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("search", {"text": "camp", "after": "2024-01-01"}, "after is not usable: there is no such argument"),
        ("ask", QUESTION | {"readers": ["priya"]}, "readers is not usable: there is no such argument"),
        ("remember", {"text": "Hi.", "speaker": "Cy"}, "speaker is not usable: there is no such argument"),
        ("search", {"text": "camp", "k": 0}, "k is not usable: input should be greater than or equal to 1"),
        ("search", {"text": None}, "text is not usable: field required"),
    ],
)
def test_a_bad_argument_gets_one_line_that_lists_the_right_ones(store, tool, arguments, cause):
    server = create_server(store, ["ben"])
    assert call(server, tool, **arguments) == f"{cause}. The arguments are {', '.join(tools(server)[tool])}."
    assert store.owner_view().stats().turns == 0


def test_advice_names_a_tool_for_an_agent_and_a_command_for_a_person(store):
    store.ingest(TEAM, readers="everyone")
    server = create_server(store, ["everyone"])
    messages = [
        call(server, "read", conversation="x"),
        call(server, "read", conversation="team", turn="x"),
        call(server, "search", text="camp", speakers="Zed"),
        call(server, "show", name="Zed"),
        call(server, "ask", question="Where do I live?")["note"],
    ]
    assert [message.rpartition(": ")[2] for message in messages] == [
        'There is no conversation "x". The tool `conversations` lists them.',
        'Conversation "team" has no turn "x". The tool `search` shows the ids of turns.',
        'There is no speaker "Zed". The tool `conversations` shows who speaks where.',
        'Nothing is known of "Zed". The tool `search` searches the turns for words.',
        'It cannot tell who "I" is. Ask with the person\'s name instead.',
    ]
    assert store.view().ask("Where do I live?").note.endswith("Pass --me with the name that you speak under.")


def test_conversations_come_newest_first_in_pages_that_fit(store):
    crowd = [f"Speaker Number {name}: Hi." for name in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    days = {f"call {n}": START + timedelta(days=n * 5 % 12) for n in range(12)}
    store.ingest(*(chat(name, *crowd, start=day) for name, day in days.items()), readers="ben")
    store.ingest(chat("old", "Ana: Hi.", start=None, title="Plans"), readers="ben")
    store.ingest(chat("call hidden", "Ana: Hi."))
    server, listed, reply = create_server(store, ["ben"], max_tokens=500), [], {"after": None}
    while "after" in reply:
        reply = call(server, "conversations", text="CALL", after=reply["after"])
        assert size(reply) <= 1_500
        assert ("note" in reply) == (len(reply["conversations"][0]["speakers"]) < len(crowd))
        listed += [listing["id"] for listing in reply["conversations"]]
    assert listed == sorted(days, key=days.get, reverse=True)
    for arguments, expected in [
        ({"sort": "oldest", "limit": 2}, ["call 0", "call 5"]),
        ({"since": "2024-01-21"}, ["call 7"]),
        ({"speakers": "Ana"}, ["old"]),
        ({"text": "plan"}, ["old"]),
    ]:
        reply = call(server, "conversations", **arguments)
        assert [listing["id"] for listing in reply["conversations"]] == expected
    assert 'no conversation "call hidden" in this list' in call(server, "conversations", after="call hidden")


def test_search_says_which_spelling_it_looked_for(store):
    store.ingest(chat("c", "Ana: I bought a harpsichord."), readers="ben")
    reply = call(create_server(store, ["ben"]), "search", text="harpsicord")
    assert reply["respellings"] == [{"typed": "harpsicord", "spellings": ["harpsichord"], "instead": True}]


def test_a_long_reply_to_a_hit_is_shortened_too(store):
    store.ingest(chat("c", "Ana: Which lake?", f"Ben: {'湖' * 900}"), readers="ben")
    reply = call(create_server(store, ["ben"], max_tokens=500), "search", text='"lake" zebra')
    assert (size(reply) <= 1_500, reply["missing"]) == (True, ["zebra"])
    assert reply["evidence"][0]["reply"]["excerpt"]


def test_a_time_of_day_is_refused(store):
    server = create_server(store, ["ben"])
    for name in ("since", "until", "at"):
        assert "has a time of day" in call(server, "ask", **QUESTION, **{name: "2024-03-01T11:00:00Z"})


def test_null_is_the_default_of_every_optional_argument(store):
    store.ingest(TEAM, readers="ben")
    server = create_server(store, ["ben"], read_only=True)
    for tool, (first, *optional) in tools(server).items():
        arguments = {first: REQUIRED[first]}
        reply = call(server, tool, **arguments, **dict.fromkeys(optional))
        assert isinstance(reply, dict)
        assert reply == call(server, tool, **arguments)


def test_what_an_agent_notes_of_the_user_is_known_of_them(store):
    server = create_server(store, ["ben@example.com"])
    for note in ("User is allergic to peanuts", "The user lives in Berlin.", "User moved to Lisbon."):
        assert call(server, "remember", text=note)["text"] == note
    assert call(server, "ask", question="What am I allergic to?")["answer"] == "peanuts"
    assert call(server, "ask", question="Where does the user live?")["answer"] == "Lisbon"


def test_forget_takes_only_what_was_remembered_for_that_reader_in_any_run(store):
    store.add("team", speaker="ben", text="I like tea.", id="1", readers="ben")
    own, hidden, shared = (
        call(create_server(store, [reader]), "remember", text="I like gin.")
        for reader in ("ben", "ana", "cy")
    )
    store.grant("ben", shared["conversation"])
    server = create_server(store, ["ben"])

    def forget(turn):
        return call(server, "forget", conversation=turn["conversation"], turn=turn["id"])

    assert "There is no conversation" in forget(hidden)
    assert "Only what was remembered for you" in forget(shared)
    assert "Only what was remembered for you" in forget({"conversation": "team", "id": "1"})
    assert forget(own) == {"turns": 1}
    assert store.owner_view().stats().turns == 3


@pytest.fixture(scope="module")
def wordy(new_store):
    store = new_store()
    turns = [
        said(
            "Ana", "camp at", f"site {n}", "2024-03-01", id=n, metadata={"a": "x" * 5_000 * (n == 0)}
        ).model_copy(
            update={"text": f"I camp at site {n}. {'湖' * 150}" if n != 7 else rambling("I camp here.", 80)}
        )
        for n in range(30)
    ]
    store.ingest(Conversation(id="c", turns=turns), readers="ben")
    return store


@pytest.mark.parametrize(
    ("tool", "arguments", "listed"),
    [
        ("ask", {"question": "Where has Ana camped?", "k": 100}, "sources"),
        ("search", {"text": "camp", "k": 100}, "evidence"),
        ("show", {"name": "Ana", "limit": 1_000}, "relations"),
        ("overview", {"question": "Themes?", "method": "drift"}, "sources"),
    ],
)
def test_a_reply_is_bounded_and_says_so(wordy, tool, arguments, listed):
    reply = call(create_server(wordy, ["ben"], max_tokens=1_000), tool, **arguments)
    assert size(reply) <= 3_000
    assert reply[listed]
    assert "shortened" in reply["note"] if "note" in reply else not reply["complete"]


def test_no_tool_in_the_table_gives_a_reply_over_the_limit(wordy):
    server = create_server(wordy, ["ben"], read_only=True, max_tokens=500)
    for tool, (first, *_) in tools(server).items():
        reply = call(server, tool, **{first: (REQUIRED | {"conversation": "c"})[first]})
        assert (type(reply), size(reply) <= 1_500) == (dict, True), tool


def test_a_context_that_is_too_long_is_made_again_shorter_and_keeps_its_closing_tag(wordy):
    server = create_server(wordy, ["ben"], max_tokens=500)
    reply = call(server, "context", **QUESTION, max_characters=100_000, k=100)
    assert 750 < size(reply) <= 1_500
    assert (reply["context"].endswith("]\n</memory>"), "shortened" in reply["note"]) == (True, True)
    assert call(server, "context", **QUESTION, max_characters=400) == {
        "context": wordy.view("ben").context(**QUESTION, max_characters=400, me="ben")
    }


def test_read_with_a_limit_says_where_to_go_on(wordy):
    reply = call(create_server(wordy, ["ben"]), "read", conversation="c", after="1", limit=2)
    assert ([turn["id"] for turn in reply["turns"]], reply["after"]) == (["2", "3"], "3")


def test_read_goes_on_to_the_last_word_of_a_conversation(wordy):
    server, texts, where = create_server(wordy, ["ben"], max_tokens=1_000), defaultdict(str), {}
    while where is not None:
        reply = call(server, "read", conversation="c", **where)
        assert size(reply) <= 3_000
        for turn in reply["turns"]:
            texts[turn["id"]] += turn["text"]
        if "offset" in reply:
            where = {"turn": turn["id"], "offset": reply["offset"]}
        else:
            where = {"after": turn["id"]} if "after" in reply or "offset" in where else None
    assert list(texts.items()) == [(turn.id, turn.text) for turn in wordy.view("ben").read("c")]


def last_commit(driver):
    """A bookmark names the database's last transaction that wrote."""
    with driver.session() as session:
        session.run("RETURN 1").consume()
        return session.last_bookmarks().raw_values


def test_a_read_only_server_writes_nothing_and_gives_the_same_answers(store, driver):
    reading, writing = (create_server(store, ["ben"], read_only=flag) for flag in (True, False))
    later = Conversation(id="later", turns=[said("Ben", "repair", "the kiln")])
    for conversation in (TEAM, later):
        store.ingest(conversation, readers="ben")
        before = last_commit(driver)
        call(reading, "ask", **QUESTION)
        call(reading, "show", name="Ana")
        overview = call(reading, "overview", question="Themes?", method="drift")
        assert overview["answered"]
        assert last_commit(driver) == before
        assert call(writing, "overview", question="Themes?", method="drift") == overview
        assert last_commit(driver) != before


def test_only_tools_that_write_nothing_are_marked_read_only(store):
    def marked(**options):
        listed = asyncio.run(create_server(store, ["ben"], **options).list_tools())
        return [tool.name for tool in listed if tool.annotations.read_only_hint]

    assert marked() == ["ask", "search", "read", "conversations", "show", "context"]
    assert marked(read_only=True) == ["ask", "search", "read", "conversations", "show", "overview", "context"]


def test_what_is_remembered_is_the_first_readers_alone(store):
    store.ingest(Conversation(id="notes:ben", turns=[said("Priya", "sell", "Billing")]))
    server = create_server(store, ["ben", "group:eng"])
    first = call(server, "remember", text="I live in Lisbon.")
    second = call(server, "remember", text="I own a greyhound.")
    (listing,) = store.view("ben").conversations()
    assert (listing.turns, listing.speakers) == (2, ("ben",))
    assert first["conversation"] == second["conversation"] == listing.id
    assert store.readers(listing.id) == ["ben"]
    assert call(server, "ask", question="Where do I live?")["evidence"][0]["id"] == first["id"]
    assert "text is not usable" in call(server, "remember", text=" ")


@pytest.mark.parametrize(
    "change",
    [
        lambda store, notes: store.grant("ana", notes),
        lambda store, notes: store.revoke("ben", notes),
        lambda store, notes: store.forget(conversation=notes),
    ],
)
def test_notes_that_were_shared_revoked_or_forgotten_are_not_added_to(store, change):
    server = create_server(store, ["ben"])
    old = call(server, "remember", text="I live in Berlin.")["conversation"]
    change(store, old)
    new = call(server, "remember", text="I live in Lisbon.")["conversation"]
    assert new != old
    assert store.readers(new) == ["ben"]


def test_the_owners_notes_are_granted_to_nobody(store):
    server = create_server(store, owner=True)
    first, second = (call(server, "remember", text=text) for text in ("I like tea.", "I like gin."))
    assert (first["speaker"], first["conversation"]) == ("me", second["conversation"])
    assert store.readers(first["conversation"]) == []


@pytest.mark.parametrize("options", [[], ["--owner", "--as", "ben"]])
def test_the_owners_view_is_never_a_default(run, options):
    assert run("mcp", *options)[0] == 2


def test_the_command_serves_over_stdio(store):
    store.ingest(TEAM, readers="ben")
    arguments = ["-m", "kgstore", "mcp", "--as", "ben", "--space", store.space]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    assert call(server, "show", name="Ben")["relations"][0]["values"][0]["value"] == "Billing"
