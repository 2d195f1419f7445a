"""Chats whose every turn names a tool, and a stub's replies to them."""

import re

from tests.chats import chat, word
from tests.llm.stub import data_of, reply


def tool(number):
    return word(number).title()


def saying(number):
    return f"I like the tool {tool(number)} a lot."


def tools_chat(name, numbers, **fields):
    return chat(name, *(f"{['Ana', 'Ben'][number % 2]}: {saying(number)}" for number in numbers), **fields)


def item(line, quote, subject, relation, value, **more):
    triple = {"subject": subject, "relation": relation, "value": value}
    return {"line": line, "quote": quote, "kind": "fact", "statement": "It is so.", **triple, **more}


def lines_of(body):
    return data_of(body)["lines"]


def tools_in(body):
    return re.findall(r"the tool (\w+)", " ".join(lines_of(body)))


def items_for(body):
    """Each statement names every tool in the window, so that whatever outlives a turn shows."""
    seen = f"Seen with {' '.join(tools_in(body)[:30])}."
    return [
        item(int(number), quote, speaker, "recommend", name, statement=seen)
        for line in lines_of(body)
        for number, speaker, quote, name in re.findall(r"^(\d+) (?:> )?(\w+): .*?(the tool (\w+))", line)
    ]


def faithful(body):
    return reply({"items": items_for(body)})


def inventing(body):
    return reply({"items": [found | {"quote": "words that nobody said"} for found in items_for(body)]})


def edges(store):
    graph = store.owner_view().to_networkx()
    return [{"subject": subject, "value": value, **edge} for subject, value, edge in graph.edges(data=True)]


def values_by(origin, store):
    return {edge["value"] for edge in edges(store) if edge["by"] == origin}


def tools(numbers):
    return set(map(tool, numbers))
