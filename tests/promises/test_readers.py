"""Promise 1: a reader's output equals that of a store holding only what they may read."""

import asyncio
import inspect
import io
import itertools
import pkgutil
from datetime import date
from functools import partial
from importlib import import_module

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcp import Client

from kgstore import KgstoreError, View, retrievers
from kgstore.mcp import create_server
from kgstore.recall.filters import Filters
from tests.chats import chat
from tests.commands import commands, options_of
from tests.promises.strategies import LONG_TEXTS, NAMES, QUESTIONS, TEXTS, several
from tests.serve.clients import over_http, over_mcp, serving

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


def test_that_holds_through_every_filter_retriever_and_route(new_store):
    assert {name for only in FILTERS for name in only} == Filters.__optional_keys__
    shared, alone = new_store(), new_store()
    shared.ingest(HIDDEN, readers="ana")
    shared.owner_view().search("camped", speakers="Melanie Ortiz")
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
