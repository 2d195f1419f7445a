"""Puts a reply together with its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kgstore.language.passages import Quotable
from kgstore.model import Answer, Evidence, Source
from kgstore.recall.answer.aggregates import NOTE, in_order_of_time
from kgstore.recall.answer.from_facts import from_facts
from kgstore.recall.answer.relations import Grouped
from kgstore.recall.answer.reply import Reply
from kgstore.recall.question import Question
from kgstore.recall.rank.hits import Hit
from kgstore.recall.rank.rankings import Ranking
from kgstore.recall.retrieve.facts import Facts


def turns_to_cite(facts: Facts, ranking: Ranking) -> list[str]:
    """The keys of the turns that an answer may cite, besides those that it quotes."""
    is_whole = facts.suffice and ranking.graph_answers
    reply = from_facts(facts) if is_whole else Reply(None, matches=tuple(facts.matches))
    return [*(hit.turn for hit in ranking.hits), *reply.turns, *_grouped(reply, facts).turns()]


def assemble(
    question: Question,
    reply: Reply,
    facts: Facts,
    hits: Sequence[Hit],
    turns: Mapping[str, Quotable],
    k: int,
    *,
    explain: bool,
) -> Answer:
    cited = [key for key in dict.fromkeys(reply.turns) if key in turns]
    if reply.text is not None and not cited:  # Its turns were forgotten a moment ago.
        reply = Reply(None)
    hits = _with_sources(hits, reply, k)
    about = f"{question.text} {reply.text or ''}"
    hits = [replace(hit, passage=reply.passages.get(hit.turn, hit.passage)) for hit in hits]
    best = evidence(hits, turns, about, explain=explain)
    is_guess = reply.text is not None and not reply.is_sure
    note = NOTE if reply.takes_several_turns and best else reply.note
    return Answer(
        answered=reply.is_sure,
        answer=reply.text if reply.is_sure else None,
        guess=reply.text if is_guess else None,
        confidence=reply.confidence,
        sources=tuple(_source(turns[key], reply.passages.get(key), about) for key in cited if reply.is_sure),
        relations=() if is_guess else _grouped(reply, facts).relations(turns),
        evidence=in_order_of_time(question, best) if reply.takes_several_turns else best,
        when=reply.when,
        note=" ".join(filter(None, [*map(str, question.respellings), _namesakes(question), note])) or None,
    )


def evidence(
    hits: Sequence[Hit], turns: Mapping[str, Quotable], about: str, *, explain: bool
) -> tuple[Evidence, ...]:
    return tuple(
        _evidence(hit, _source(turns[hit.turn], hit.passage, about), explain)
        for hit in hits
        if hit.turn in turns
    )


def _source(turn: Quotable, passage: str | None, about: str) -> Source:
    return turn.by(passage) if passage else turn.about(about)


def _with_sources(hits: Sequence[Hit], reply: Reply, k: int) -> list[Hit]:
    """With the turns that the reply came from in the last places, where the ranking left them out.

    Assertions cite their own turns in `relations`, so one of theirs is enough here.
    """
    held = {hit.turn for hit in hits}
    needed = list(dict.fromkeys(reply.turns))
    if reply.matches:
        is_shown = any(support.turn in held for match in reply.matches for support in match.edge.supports)
        needed = [] if is_shown else needed[:1]
    missing = [Hit(key, 0.0) for key in needed if key not in held]
    spare = [hit.turn for hit in hits if hit.turn not in needed]
    dropped = spare[max(len(spare) - (len(hits) + len(missing) - k), 0) :]
    return [*(hit for hit in hits if hit.turn not in dropped), *missing][:k]


def _grouped(reply: Reply, facts: Facts) -> Grouped:
    return Grouped(((match.edge, match.fit) for match in reply.matches), facts.past)


def _evidence(hit: Hit, source: Source, explain: bool) -> Evidence:
    signals = {name: share for name, exact in hit.signals.items() if (share := round(exact, 6))}
    explanation = {"signals": signals, "edges": hit.edges} if explain else {}
    return Evidence(**dict(source), score=round(hit.score, 6), **explanation)


def _namesakes(question: Question) -> str | None:
    names = [person.name for person in question.namesakes]
    count = {2: "two", 3: "three"}.get(len(names), len(names))
    return f"There are {count} people of that name: {', '.join(names)}." if names else None
