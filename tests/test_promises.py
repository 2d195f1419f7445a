"""Promises 1 to 3, as properties of random conversations."""

import asyncio
import inspect
import io
import itertools
import json
import pkgutil
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from importlib import import_module

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcp import Client

from kgstore import Conversation, KgstoreError, Turn, View, retrievers
from kgstore.errors import NotFoundError
from kgstore.ingest import pipeline
from kgstore.mcp import create_server
from kgstore.recall.filters import Filters
from tests.chats import START, chat, graph_of, rambling, without_markers
from tests.commands import commands, options_of
from tests.serve.clients import over_http, over_mcp, serving

# Few enough that hidden and readable conversations share their names, words and assertions.
SPEAKERS = [("Ana", None), ("ANA", None), ("Melanie Ortiz", None), ("Sam", "U1"), ("Sam", "U2")]
TEXTS = [
    "I live in Berlin.",
    "I moved to Lisbon last week.",
    "We camped at the beach and in the mountains.",
    "I camped at the Beach yesterday. Priya owns the billing service.",
    "The billing service sends invoices to Priya.",
    "She likes jazz.",
    "You like jazz and tea.",
    "I don't like jazz any more.",
    "Thanks, Mel! Where did you camp?",
    "Call me Mel. Mel camped in Oslo.",
]
LONG_TEXTS = [rambling("Priya sent the invoices from the beach.", 20), rambling("I camped in Oslo.", 12)]
"""Both have passages, and only the first is cited by them."""
QUESTIONS = [
    "Where does Ana live?",
    "Where has Mel camped?",
    "When did Sam camp at the beach?",
    "What about Priya and invoices?",
]
NAMES = ["ana", "Mel", "Priya"]


@st.composite
def conversations(draw, name, *, timed=True):
    lines = draw(
        st.lists(
            st.tuples(st.sampled_from(SPEAKERS), st.sampled_from(TEXTS + LONG_TEXTS), st.booleans()),
            min_size=1,
            max_size=8,
        )
    )
    minutes = draw(st.lists(st.integers(0, 20_000), min_size=len(lines), max_size=len(lines), unique=True))
    turns = [
        Turn(
            id=str(number),
            speaker=speaker,
            speaker_id=speaker_id,
            text=text,
            at=START + timedelta(minutes=minute) if timed else None,
            thread="0" if in_thread and number % 2 else None,
        )
        for number, (((speaker, speaker_id), text, in_thread), minute) in enumerate(
            zip(lines, minutes, strict=True)
        )
    ]
    return Conversation(id=name, title=name.title(), turns=turns)


def several(*names):
    return st.tuples(*map(conversations, names))


ARGUMENTS = {
    "question": QUESTIONS,
    "text": QUESTIONS,
    "conversation": ["a", "b", "C", "D"],
    "name": NAMES,
    "community": ["0000"],
    "target": [None],
    "format": ["jsonl", "graphml", "csv"],
}
"""What to call with, by parameter name. A method that needs something else fails until it is added."""
VARIATIONS = {
    "ask": [{"method": "walk"}, {"method": "pagerank", "explain": True}, {"at": date(2024, 1, 17)}],
    "search": [{"k": 2, "explain": True}, {"at": date(2024, 1, 17)}],
    "read": [{"turn": "1"}, {"turn": "2", "around": 1}, {"turn": "none"}, {"after": "1", "limit": 2}],
    "overview": [{"method": "drift"}],
}


def outcome(call, **arguments):
    try:
        result = call(**arguments)
    except KgstoreError as error:
        return type(error), str(error)
    if hasattr(result, "edges"):
        return list(result.nodes(data=True)), list(result.edges(data=True))
    if hasattr(result, "matrix"):
        return result.matrix.toarray().tolist(), result.names
    return result


def everything_in_python(view):
    """What every public method of a view returns."""
    for name, method in inspect.getmembers(view, inspect.ismethod):
        if name.startswith("_"):
            continue
        parameters = inspect.signature(method).parameters
        wanted = [each for each, spec in parameters.items() if spec.default is spec.empty or each == "format"]
        variations = [{}, *VARIATIONS.get(name, [])]
        if "filters" in wanted:
            wanted.remove("filters")
        for values, variation in itertools.product(
            itertools.product(*(ARGUMENTS[each] for each in wanted)), variations
        ):
            arguments = dict(zip(wanted, values, strict=True)) | variation
            stream = io.StringIO()
            result = outcome(method, **arguments | ({"target": stream} if "target" in arguments else {}))
            if name == "cypher":  # It is pasted into the database that it came from, whose keys it holds.
                result = result.replace(view._reads().keys.space, "")
            if name == "build_reports":  # Whether a report came from the cache is outside the promise.
                result = result.communities
            yield name, arguments, result, stream.getvalue()


def everything_on_the_command_line(run, store):
    """What every command that takes --as prints. The MCP server is asked as a client would."""
    values = {"question": QUESTIONS[1], "name": "Mel", "community": "0000", "file": "-"}
    values |= {"text": QUESTIONS[3], "conversation": "b"}
    for words, command in commands().items():
        if "--as" in options_of(command) and words not in (
            ("mcp",),
            ("reports", "build"),
            ("token", "create"),
        ):
            positional = [values[each.name] for each in command.params if each.required]
            yield words, run(*words, *positional, "--as", "ben", "--space", store.space)


async def everything_over_mcp(store):
    async with Client(create_server(store, ["ben"], read_only=True)) as client:
        return [
            (
                await client.call_tool(
                    tool.name, {name: ARGUMENTS[name][1] for name in tool.input_schema["required"]}
                )
            ).content
            for tool in (await client.list_tools()).tools
        ]


SHARED = chat("a", *(f"Ana: {text}" for text in (TEXTS + LONG_TEXTS)[::2]), title="Team")
HIDDEN = chat(
    "b", *(f"{who}: {text}" for who in ("Melanie Ortiz", "ANA") for text in TEXTS + LONG_TEXTS), title="team"
)


@settings(max_examples=5)
@given(
    several("a", "b", "c", "d"),
    st.lists(st.sampled_from(["ben", "everyone", "ana", None]), min_size=4, max_size=4),
)
@example((SHARED, HIDDEN), ["ben", "ana"])
def test_a_readers_output_equals_that_of_a_store_with_only_what_they_may_read(new_store, run, chats, grants):
    shared, alone = new_store(), new_store()
    for conversation, reader in zip(chats, grants, strict=True):
        for store in (shared, alone) if reader in ("ben", "everyone") else (shared,):
            store.ingest(conversation, readers=[reader] if reader else [])
    shared.alias("Priya", "Ana", readers="ana")
    shared.owner_view().build_reports()
    shared.owner_view().ask(QUESTIONS[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kgstore.graph.read.roster._FEW", 0)  # As for a reader of many conversations.
        assert list(everything_in_python(shared.view("ben"))) == list(everything_in_python(alone.view("ben")))
    assert list(everything_on_the_command_line(run, shared)) == list(
        everything_on_the_command_line(run, alone)
    )
    assert asyncio.run(everything_over_mcp(shared)) == asyncio.run(everything_over_mcp(alone))


FILTERS = [
    {},
    {"conversations": ["team"], "speakers": ["ana"]},
    {"conversations": ["b"]},
    {"speakers": ["Melanie Ortiz"]},
    {"since": "2024-01-10", "until": "2024-01"},
]
WANTED = {"question": QUESTIONS[0], "text": '"Camped at"', "name": "Priya", "conversation": "b", "turn": "1"}
RETRIEVING = {
    "langchain": lambda kind, view, only: kind(view=view).invoke(QUESTIONS[1], **only),
    "llama_index": lambda kind, view, only: kind(view, **only).retrieve(QUESTIONS[1]),
    "neo4j_graphrag": lambda kind, view, only: kind(view).search(QUESTIONS[1], **only),
}


def everything_through_filters_and_retrievers(view):
    calls = []
    for _, method in inspect.getmembers(view, inspect.ismethod):
        first, *others = [*inspect.signature(method).parameters, None]
        if "filters" in others and first in WANTED and method.__name__ != "cypher":
            calls.append(partial(method, WANTED[first]))
    for each in pkgutil.iter_modules(retrievers.__path__):
        if kind := getattr(import_module(f"kgstore.retrievers.{each.name}"), "KgstoreRetriever", None):
            calls.append(lambda kind=kind, name=each.name, **only: RETRIEVING[name](kind, view, only))
    return [outcome(call, **only) for call in calls for only in FILTERS]


async def everything_over_http(url, token):
    """Every route and every tool, with each filter that it takes."""

    def calls(schema):
        required = {name: WANTED[name] for name in schema["required"]}
        return [required | only for only in FILTERS if only.keys() <= schema["properties"].keys()]

    replies = []
    with over_http(url, token) as http:
        described = http.get("/openapi.json").json()
        for path in filter(lambda path: path != "/health", described["paths"]):
            schema = described["components"]["schemas"][f"{path.removeprefix('/v1/').title()}Request"]
            replies += [http.post(path, json=body).text for body in calls(schema)]
    async with over_mcp(url, token) as client:
        for tool in (await client.list_tools()).tools:
            replies += [
                (await client.call_tool(tool.name, each)).content for each in calls(tool.input_schema)
            ]
    return replies


def test_that_holds_through_every_filter_retriever_and_route(new_store, monkeypatch):
    assert {name for only in FILTERS for name in only} == Filters.__optional_keys__
    shared, alone = new_store(), new_store()
    shared.ingest(HIDDEN, readers="ana")
    shared.owner_view().search("camped", speakers="Melanie Ortiz")
    monkeypatch.setattr("kgstore.graph.read.roster._FEW", 0)
    seen = []
    with serving(shared, every_space=True) as url:
        for store in (shared, alone):
            store.ingest(SHARED, readers="ben")
            replies = asyncio.run(everything_over_http(url, store.create_token("ben", read_only=True)))
            seen.append((everything_through_filters_and_retrievers(store.view("ben")), replies))
    assert seen[0] == seen[1]
    assert all("We camped at the beach" in str(each) for each in seen[0])


def test_view_has_no_way_to_read_but_its_methods():
    assert all(inspect.isfunction(member) for name, member in vars(View).items() if not name.startswith("_"))


@settings(max_examples=15)
@given(
    st.booleans().flatmap(lambda timed: st.tuples(conversations("a", timed=timed), conversations("b"))),
    st.data(),
)
def test_forgetting_equals_never_having_ingested(new_store, driver, chats, data):
    victim = data.draw(st.sampled_from(chats[0].turns))
    what, goes = data.draw(
        st.sampled_from(
            [
                ({"conversation": "a"}, lambda conversation, turn: conversation.id == "a"),
                (
                    {"conversation": "a", "turn": victim.id},
                    lambda conversation, turn: (conversation.id, turn.id) == ("a", victim.id),
                ),
                (
                    {"speaker": victim.speaker_id or victim.speaker},
                    lambda _, turn: (
                        (turn.speaker.lower(), turn.speaker_id) == (victim.speaker.lower(), victim.speaker_id)
                    ),
                ),
            ]
        )
    )
    forgetful, innocent = new_store(), new_store()
    for conversation in chats:
        forgetful.ingest(conversation, readers=[f"reader of {conversation.id}"])
        if kept := tuple(turn for turn in conversation.turns if not goes(conversation, turn)):
            innocent.ingest(
                conversation.model_copy(update={"turns": kept}), readers=[f"reader of {conversation.id}"]
            )
    forgetful.owner_view().build_reports()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "BATCH", 3)
        forgetful.forget(**what)
    assert without_markers(graph_of(driver, forgetful)) == graph_of(driver, innocent)


@settings(max_examples=15)
@given(several("a", "b"), st.randoms(use_true_random=False))
def test_any_order_any_split_and_any_repeat_give_the_same_graph(new_store, driver, chats, chance):
    whole, pieced = new_store(), new_store()
    whole.ingest(*chats)
    lines = [
        json.dumps(
            {
                "conversation": conversation.id,
                "title": conversation.title,
                **turn.model_dump(mode="json", exclude_none=True),
            }
        )
        for conversation in chats
        for turn in conversation.turns
    ]
    chance.shuffle(lines)
    cut = chance.randint(1, len(lines) - 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "BATCH", 3)
        for part in (lines[:cut], lines[cut:], chance.sample(lines, cut)):
            summary = pieced.ingest(io.BytesIO("\n".join(part).encode()))
    assert summary.turns == 0
    assert graph_of(driver, pieced) == graph_of(driver, whole)


PHONE = [
    Turn(speaker=speaker, text=text, at=START + timedelta(hours=number))
    for number, (speaker, text) in enumerate(zip(itertools.cycle(["Ana", "Melanie Ortiz"]), TEXTS))
]
NAMED = {
    "open": chat("open", "Ana: I live in Berlin.", "Sam Lee: I like jazz."),
    "pay": chat("pay", "Priya: I camped in Oslo. Mel likes tea.", "Priya: Sam moved to Rome."),
}
OTHERS = st.sampled_from([["ana"], ["hr"], ["ana", "hr"]])
ANYBODY = st.sampled_from([["ben"], ["everyone"], ["ana", "ben"]]) | OTHERS
STEPS = st.one_of(
    st.tuples(
        st.just("export"), st.integers(0, 4), st.integers(5, 10), st.booleans(), st.just(["ben"]) | OTHERS
    ),
    st.tuples(st.just("ingest"), st.just("open"), ANYBODY),
    st.tuples(st.just("ingest"), st.just("pay"), OTHERS),
    st.tuples(st.sampled_from(["grant", "revoke"]), st.just("open"), ANYBODY),
    st.tuples(st.sampled_from(["grant", "revoke"]), st.just("pay"), OTHERS),
    st.tuples(st.just("alias"), st.sampled_from(["Priya", "Sam", "SAM"]), st.booleans(), ANYBODY),
    st.tuples(
        st.just("forget"), st.sampled_from([("conversation", "pay"), ("speaker", "Priya")]), st.just([])
    ),
    st.tuples(
        st.just("forget"),
        st.sampled_from([("speaker", "Sam Lee"), ("conversation", "open")]),
        st.just(["ben"]),
    ),
)


def take(store, kind, *details):
    *details, readers = details
    with suppress(NotFoundError):
        match kind, details:
            case "export", [first, last, timed]:
                turns = (
                    PHONE[first:last] if timed else [Turn(speaker="Ana", text=each) for each in TEXTS[:last]]
                )
                store.ingest(Conversation(turns=turns, title=readers[0]), readers=readers)
            case "ingest", [name]:
                store.ingest(NAMED[name], readers=readers, include_forgotten=True)
            case "alias", [name, apart]:
                store.alias(name, "Sam Lee", apart=apart, readers=readers)
            case "forget", [(what, which)]:
                store.forget(**{what: which})
            case _, [name]:
                getattr(store, kind)(readers[-1], name)


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=6, max_size=12))
@example(
    [
        ("ingest", "open", ["ben"]),
        ("ingest", "pay", ["hr"]),
        ("export", 0, 5, True, ["ben"]),
        ("export", 0, 10, True, ["ana"]),
        ("alias", "Sam", True, ["ben"]),
        ("alias", "SAM", False, ["hr"]),
        ("alias", "Priya", False, ["everyone"]),
        ("forget", ("speaker", "Priya"), []),
    ]
)
def test_what_is_done_for_others_in_any_order_changes_nothing_for_a_reader(new_store, steps):
    shared, alone = new_store(), new_store()
    for step in steps:
        take(shared, *step)
        if "open" in step or {"ben", "everyone"} & set(step[-1]):
            take(alone, *step)

    def seen(view):
        view.export(exported := io.StringIO())
        questions = ["What does Sam like?", "What does Priya like?", *QUESTIONS[:2]]
        return view.conversations(), exported.getvalue(), list(map(view.ask, questions))

    assert seen(shared.view("ben")) == seen(alone.view("ben"))


@settings(max_examples=12)
@given(st.lists(STEPS.filter(lambda step: step[0] not in ("export", "alias")), min_size=4, max_size=10))
def test_nothing_but_a_grant_undoes_a_revoke(new_store, steps):
    store = new_store()
    store.ingest(*NAMED.values())
    revoked = {(name, "ana") for name in NAMED}
    for name in NAMED:
        store.revoke("ana", name)
    for kind, name, readers in steps:
        if kind in ("grant", "revoke") and store.readers(name) is not None:
            (revoked.discard if kind == "grant" else revoked.add)((name, readers[-1]))
        take(store, kind, name, readers)
    store.ingest(*NAMED.values(), readers=["ana", "ben", "hr", "everyone"], include_forgotten=True)
    wanted = set(itertools.product(NAMED, ["ana", "ben", "hr", "everyone"])) - revoked
    assert {(name, reader) for name in NAMED for reader in store.readers(name)} == wanted
