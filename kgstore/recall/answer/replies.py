"""From what was ranked to an answer, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace

from kgstore import advice
from kgstore.graph.read.turns import Cited
from kgstore.recall.answer.choice import choose, confidence, is_sure_enough
from kgstore.recall.answer.context import Line, context, likeliest, readable, replied_to
from kgstore.recall.answer.dates import dated, is_to_the_point, wants_a_date
from kgstore.recall.answer.doubts import of_the_line, of_the_person, of_the_question, unheard_of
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
from kgstore.recall.answer.reply import Reply
from kgstore.recall.answer.statements import read_for_sentences
from kgstore.recall.answer.vetoes import is_about_another, is_value_of
from kgstore.recall.answer.wording import quoting, reply_of, worded
from kgstore.recall.question import Question
from kgstore.recall.rank.rankings import Ranking, Scorers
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
        return _from_the_graph(question, found, ranking, read, scorers)
    if name := unheard_of(question, found):
        return Reply(None, note=f'No turn mentions "{name}".')
    if wants_a_digest(question, found):
        # Whatever was said there is a right answer, at least in part.
        sentences = digest(question, found, ranking.candidates)
        return replace(quoting(sentences), confidence=1.0) if sentences else Reply(None)
    if not (lines := context(question, ranking.candidates, read.turns)):
        return Reply(None)
    best = likeliest(lines)
    if is_beyond_the_models(question, best):
        return _from_the_words(question, found, best, scorers)
    reading = read_closely(question, found, ranking, lines, read, scorers)
    reply = decide(question, reading, scorers) if reading.proposals else Reply(None)
    return replace(reply, matches=bearing_out(found.facts, reply))


def decide(question: Question, reading: Reading, scorers: Scorers) -> Reply:
    choice = choose(reading, scorers.weights)
    is_sure = is_sure_enough(reading.form, choice.signals, scorers.weights)
    reply = worded(question, reading, choice) if is_sure else Reply(None)
    return replace(reply, confidence=confidence(reading.form, choice.signals, scorers.weights))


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

    signals = {**reading.signals, **of_the_question(question, found, lines), **person}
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
    return replace(reply, confidence=confidence("graph", graph_signals(found.facts), scorers.weights))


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
