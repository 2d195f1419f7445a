"""Conversations written in a line or two, and a space's whole graph for comparing."""

import random
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from kgstore import Conversation, Store, Turn
from kgstore.graph.write.space import Space

START = datetime(2024, 1, 10, 9, tzinfo=UTC)


def chat(name, *lines, start=START, apart=timedelta(minutes=1), **fields):
    """A conversation of "Name: text" lines. With no `start`, its turns have no times."""
    turns = [
        Turn(id=str(number), speaker=speaker, text=text, at=start and start + (number - 1) * apart)
        for number, line in enumerate(lines, 1)
        for speaker, text in [line.split(": ", 1)]
    ]
    return Conversation(id=name, turns=turns, **fields)


def graph_of(driver, store):
    """Every node and edge of the store's space, with every property, less what names the space."""
    prefix = store._space.keys.space

    def neutral(value):
        if isinstance(value, list):
            return [neutral(item) for item in value]
        return value.replace(prefix, "") if isinstance(value, str) else value

    def properties(entity):
        return {name: neutral(value) for name, value in entity.items() if name != "space"}

    nodes, edges = {}, {}
    query = "MATCH (n) WHERE n.kg_id STARTS WITH $prefix RETURN n, [(n)-[e]->(m) | [e, m.kg_id]] AS edges"
    for node, outgoing in driver.execute_query(query, prefix=prefix).records:
        nodes[*sorted(node.labels), neutral(node["kg_id"])] = properties(node)
        for edge, target in outgoing:
            key = (neutral(node["kg_id"]), edge.type, neutral(target), neutral(edge.get("kg_id")))
            assert key not in edges, f"two edges for {key}"
            edges[key] = properties(edge)
    return nodes | edges


def without_markers(graph):
    return {key: properties for key, properties in graph.items() if key[0] != "Forgotten"}


@contextmanager
def overtaken(store, conversation, rival=None):
    """With batches of two turns, and another writer who gets in before each. Yields what it adds."""
    added, apply = [], Space.apply
    other = Store.open(store.space, driver=store._database._connection.link().driver)

    def after_the_rival(space, *arguments):
        if space is store._space:
            added.append(rival(other) if rival else other.add(conversation, speaker="Zed", text="Me too."))
        return apply(space, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kgstore.ingest.pipeline.BATCH", 2)
        patch.setattr(Space, "apply", after_the_rival)
        yield added


def corpus_of(view, until=None):
    """What a request of this view would read from, kept for the next request as a request's is."""
    return view._corpus(until)


def rambling(ending, sentences=60):
    """A long turn's text, of about 60 characters a sentence, that says nothing much before its `ending`."""
    subjects = ["The agenda", "The minutes", "The spreadsheet", "The calendar", "The newsletter"]
    filler = (f"{subjects[n % 5]} for week {n} went round the office as usual." for n in range(sentences))
    return " ".join([*filler, ending])


def word(number):
    """An invented word, the same for the same number."""
    chance = random.Random(number)
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))
