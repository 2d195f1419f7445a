"""From a question to an answer and its evidence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from kgstore.graph.view import ViewReads
from kgstore.model import Answer, Evidence, Method, Source
from kgstore.recall import quoted
from kgstore.recall.asserted import Asserted, asserted
from kgstore.recall.declining import reason_to_decline, unheard_of
from kgstore.recall.fusion import Ranked, measure, rank
from kgstore.recall.history import History
from kgstore.recall.hits import Hit
from kgstore.recall.question import Question
from kgstore.recall.relations import Grouped
from kgstore.recall.reply import Reply
from kgstore.recall.walk import SHORTLIST, Scope, cited_turns
from kgstore.recall.weights import fitted

_WALK_ALONE = 0.5
"""The cover above which an assertion answers for the walk, which has no other evidence."""
_LESSER = 10
"""Beside a whole match, partial ones do little for the walk but fill its evidence. Fusion ranks by them."""
_CONFIRMING = 5
"""The graph's answer stands if one of its turns is among so many of the best."""
_SET_SOURCES, _SET_MARGIN = 4, 2.5
_CURRENT = 10.0
"""Added to the turns that tell what is current, so that they come before those that they replaced."""


def ask(
    reads: ViewReads,
    question: Question,
    history: History,
    method: Method,
    k: int,
    explain: bool,
) -> Answer:
    if not reads.totals.turns:
        return Answer(answered=False, answer=None)
    shortlist = max(SHORTLIST, k)
    if method == "walk":
        graph = asserted(reads, question, history, _WALK_ALONE, Scope(shortlist, max(_LESSER, k)))
        cited = islice(cited_turns(graph.walked, question), k)
        hits = [Hit(key, step.fit, {"walk": step.fit}, (str(step.edge),)) for key, step in cited]
        reply = graph.reply or _time_said(reads, question, graph, [hit.turn for hit in hits]) or Reply(None)
    else:
        graph = asserted(reads, question, history, 1.0, Scope(shortlist, shortlist))
        weights = fitted().ranking(question.wants_set)
        ranked = rank(
            measure(reads, question, history.embedder(), graph.walked, k), weights, question.wants_set
        )
        reply = _reply(reads, question, graph, ranked)
        if method == "pagerank":
            from kgstore.recall.pagerank import pagerank  # SciPy is slow to import.

            hits = pagerank(reads, question, history.embedder(), k)
        else:
            hits = _fused_hits(ranked, weights, graph, reply)[:k]
    if question.asker_unknown:
        reply = Reply(None, note='It cannot tell who "I" is. Pass --me with the name that you speak under.')

    grouped = Grouped(((step.edge, step.fit) for step in reply.steps), graph.past)
    sources = reads.sources([*(hit.turn for hit in hits), *grouped.turns()])
    return Answer(
        answered=reply.text is not None,
        answer=reply.text,
        relations=grouped.relations(sources),
        evidence=tuple(_evidence(hit, sources[hit.turn], explain) for hit in hits if hit.turn in sources),
        when=reply.when,
        note=" ".join(filter(None, [_namesakes(question), reply.note])) or None,
    )


def _reply(reads: ViewReads, question: Question, graph: Asserted, ranked: Sequence[Ranked]) -> Reply:
    """The graph's answer if the best turns bear it out, else theirs, else why there is none."""
    best = {each.turn.key for each in ranked[:_CONFIRMING]}
    confirmed = graph.is_settled or any(
        each.turn in best for step in graph.steps for each in step.edge.sayings
    )
    if confirmed and (reply := graph.reply or _time_said(reads, question, graph)):
        return reply
    if name := unheard_of(question, reads.frequencies(question.focus)):
        return Reply(None, note=f'No turn mentions "{name}".')
    # What an assistant supposes of a person is no answer about them.
    usable = [each for each in ranked if each.turn.role == "person" or not question.people]
    if (reason := reason_to_decline(question, usable, fitted())) is not None:
        return Reply(None, note=reason or None)
    sittings: dict[str, str] = {}
    for each in usable:
        if each.score > usable[0].score - _SET_MARGIN:
            sittings.setdefault(each.turn.sitting, each.turn.key)
    passages = _passages(
        reads, question, list(sittings.values())[: _SET_SOURCES if question.wants_set else 1]
    )
    if not passages or quoted.is_about_another(question, passages[0]):
        return Reply(None, note="What is said of this is about somebody or something else.")
    return quoted.reply_from(question, passages)


def _time_said(
    reads: ViewReads, question: Question, graph: Asserted, cited: Sequence[str] = ()
) -> Reply | None:
    """When an assertion that has no date of its own came about, as far as its first turn tells."""
    if not graph.steps:
        return None
    first = graph.steps[0].edge.sayings[0].turn
    grouped = Grouped(((step.edge, step.fit) for step in graph.steps), graph.past)
    passages = _passages(reads, question, [first], [*cited, *grouped.turns()])
    return replace(quoted.reply_from(question, passages), steps=tuple(graph.steps)) if passages else None


def _passages(
    reads: ViewReads, question: Question, keys: Sequence[str], cited: Sequence[str] = ()
) -> list[quoted.Passage]:
    """Of the turns `keys`. Those that will be `cited` come along, which spares them a query."""
    edges = reads.assertions_of(keys, along=cited)
    sources, weights = reads.sources(keys), reads.weights(question.focus)
    return [
        quoted.best_passage(
            question,
            weights,
            sources[key],
            [edge for edge in edges if any(each.turn == key for each in edge.sayings)],
        )
        for key in keys
        if key in sources
    ]


def _fused_hits(
    ranked: Sequence[Ranked], weights: Mapping[str, float], graph: Asserted, reply: Reply
) -> list[Hit]:
    edges: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for step in (step for relation in graph.walked for step in relation):
        for saying in step.edge.sayings:
            edges[saying.turn][str(step.edge)] = None
    answering = reply.answering if graph.is_settled else ()
    current = {saying.turn for step in answering for saying in step.edge.sayings}
    hits = []
    for each in ranked:
        key, bonus = each.turn.key, _CURRENT * (each.turn.key in current)
        shares = {name: weight * each.signals[name] for name, weight in weights.items()}
        shares |= {"current": bonus, "same sitting": each.score - sum(shares.values())}
        hits.append(Hit(key, each.score + bonus, shares, tuple(edges[key])))
    return sorted(hits, key=lambda hit: -hit.score)


def _evidence(hit: Hit, source: Source, explain: bool) -> Evidence:
    signals = {name: share for name, exact in hit.signals.items() if (share := round(exact, 6))}
    explanation = {"signals": signals, "edges": hit.edges} if explain else {}
    return Evidence(**dict(source), score=round(hit.score, 6), **explanation)


def _namesakes(question: Question) -> str | None:
    names = [person.name for person in question.namesakes]
    count = {2: "two", 3: "three"}.get(len(names), len(names))
    return f"There are {count} people of that name: {', '.join(names)}." if names else None
