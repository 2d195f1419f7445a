"""From what was ranked to an answer, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace

from kgstore import advice
from kgstore.graph.read.turns import Cited
from kgstore.recall.answer.aggregates import takes_several_turns
from kgstore.recall.answer.choice import choose, confidence
from kgstore.recall.answer.context import Line, context, likeliest, readable, replied_to
from kgstore.recall.answer.dates import dated, is_to_the_point, wants_a_date
from kgstore.recall.answer.doubts import of_the_line, of_the_person, unheard_of
from kgstore.recall.answer.from_facts import bearing_out, from_facts, graph_signals
from kgstore.recall.answer.phrases import read_for_phrases
from kgstore.recall.answer.proposals import Proposal, Reading
from kgstore.recall.answer.quotations import (
    best_sentence,
    digest,
    has_the_words,
    is_beyond_the_models,
    wants_a_digest,
)
from kgstore.recall.answer.reply import SURE, Reply
from kgstore.recall.answer.revisions import revision
from kgstore.recall.answer.statements import read_for_sentences
from kgstore.recall.answer.vetoes import is_about_another, is_value_of
from kgstore.recall.answer.wording import quoting, reply_of, worded
from kgstore.recall.question import Question
from kgstore.recall.rank.fusion import Ranked
from kgstore.recall.rank.rankings import Ranking, Scorers, reranked
from kgstore.recall.retrieve.retriever import Retrieved


def turns_to_read(question: Question, found: Retrieved, ranking: Ranking) -> list[str]:
    """The keys of the turns that a reply may quote, whose assertions it also needs."""
    if ranking.graph_answers:
        return _first_said(found)
    if wants_a_digest(question, found):
        return [each.lines[0].key for each in digest(question, found, ranking.candidates)]
    best = readable(question, ranking.candidates)
    return [*(each.turn.key for each in best), *replied_to(best).values()]


def reply_to(question: Question, found: Retrieved, ranking: Ranking, read: Cited, scorers: Scorers) -> Reply:
    if question.asker_unknown:
        return Reply(None, note=f'It cannot tell who "I" is. {advice.PASS_ME}')
    if ranking.graph_answers:
        reply = _from_the_graph(question, found, ranking, read, scorers)
    elif name := unheard_of(question, found):
        return Reply(None, note=f'No turn mentions "{name}".')
    elif wants_a_digest(question, found):
        # Whatever was said there is a right answer, at least in part.
        sentences = digest(question, found, ranking.candidates)
        return replace(quoting(sentences), confidence=1.0) if sentences else Reply(None)
    else:
        lines = context(question, ranking.candidates, read.turns)
        reply = _from_the_lines(question, found, ranking, lines, read, scorers)
    if takes_several_turns(question, reply, ranking):
        return replace(reply, takes_several_turns=True)
    if later := revision(question, reply, ranking.candidates):
        return _revised(question, found, ranking, reply, later, scorers)
    return reply


def _from_the_lines(
    question: Question,
    found: Retrieved,
    ranking: Ranking,
    lines: Sequence[Line],
    read: Cited,
    scorers: Scorers,
) -> Reply:
    if not lines:
        return Reply(None)
    if is_beyond_the_models(question, best := likeliest(lines)):
        return _from_the_words(question, found, best, scorers)
    reading = read_closely(question, found, ranking, lines, read, scorers)
    if not reading.proposals:
        return Reply(None)
    choice = choose(reading, scorers.weights)
    if choice.signals["another subject"]:
        return Reply(None)
    reply = worded(question, reading, choice)
    probability = confidence(reading.form, choice.signals, scorers.weights)
    return replace(reply, confidence=probability, matches=bearing_out(found.facts, reply))


def _revised(
    question: Question, found: Retrieved, ranking: Ranking, reply: Reply, later: Ranked, scorers: Scorers
) -> Reply:
    """The answer of the `later` turn alone. If it has none, the earlier one is no more than a guess."""
    turn = later.turn
    if question.is_subject_of(turn.matched):
        ranked = reranked(question, found, [later], scorers)
        alone, lines = replace(ranking, candidates=ranked), context(question, ranked, {})
        revised = _from_the_lines(question, found, alone, lines, Cited({}, []), scorers)
    else:  # The models make nothing of a bare "Sorry, I meant Thursday".
        whole = Proposal(turn.text, (Line(turn.key, turn.speaker, turn.at, turn.text),))
        revised = replace(quoting([whole]), confidence=reply.confidence)
    if revised.text == reply.text:
        return reply
    if revised.is_sure or (revised.text and not reply.is_sure and revised.confidence >= reply.confidence):
        return replace(revised, note=f'An earlier turn gave "{reply.text}".')
    note = "A later turn may change this."
    return replace(
        reply, turns=(*reply.turns, turn.key), confidence=min(reply.confidence, 1 - SURE), note=note
    )


def read_closely(
    question: Question,
    found: Retrieved,
    ranking: Ranking,
    lines: Sequence[Line],
    read: Cited,
    scorers: Scorers,
) -> Reading:
    if wants_a_date(question, likeliest(lines)):
        reading = read_for_sentences(question, lines, scorers.models())
        dates = (
            dated(question, each, read.edges) for each in reading.proposals if is_to_the_point(question, each)
        )
        reading = Reading("date", list(filter(None, dates)), reading.signals)
    else:
        read_for = read_for_sentences if question.wants_sentences else read_for_phrases
        reading = read_for(question, lines, scorers.models())
    person = of_the_person(ranking.candidates, scorers.weights.first) if question.people else {}
    of_lines = {line: of_the_line(question, found, line, lines) for line in lines}

    def weighed(each: Proposal) -> Proposal:
        another = float(
            is_about_another(question, each, read.edges)
            or (reading.form == "phrase" and is_value_of(found.other_relations, each, read.edges))
        )
        return replace(each, signals={**each.signals, **of_lines[each.lines[0]], "another subject": another})

    signals = {**reading.signals, "who": float(question.kind == "who"), **person}
    return replace(reading, proposals=list(map(weighed, reading.proposals)), signals=signals)


def _from_the_graph(
    question: Question, found: Retrieved, ranking: Ranking, read: Cited, scorers: Scorers
) -> Reply:
    reply = Reply(None)
    if found.facts.suffice:
        reply = from_facts(found.facts)
    elif (key := next(iter(_first_said(found)), "")) in read.turns:
        # An assertion with no date of its own came about when its first turn tells.
        turn = read.turns[key].about(question.text)
        when = dated(question, best_sentence(found, Line(key, turn.speaker, turn.at, turn.text)), read.edges)
        reply = (
            reply_of(when.text, [when])
            if when
            else Reply(None, note="The turn that tells of it has no date.")
        )
        reply = replace(reply, matches=tuple(found.facts.matches))
    if reply.text is None:
        return reply
    signals = graph_signals(found.facts, is_borne_out=bool(ranking.candidates))
    return replace(reply, confidence=confidence("graph", signals, scorers.weights))


def _from_the_words(question: Question, found: Retrieved, best: Line, scorers: Scorers) -> Reply:
    if not has_the_words(question, best):
        return Reply(None)
    signals = of_the_line(question, found, best, [best])
    return replace(
        quoting([best_sentence(found, best)]), confidence=confidence("words", signals, scorers.weights)
    )


def _first_said(found: Retrieved) -> list[str]:
    facts = found.facts
    return [facts.matches[0].edge.supports[0].turn] if facts.matches and not facts.suffice else []
