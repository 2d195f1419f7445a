"""What can be said for each phrase that could be the answer."""

import math

import regex

from kgstore.inference.answering import GeneratedText
from kgstore.language.lexicon import FIRST_PERSON
from kgstore.language.sentences import is_question
from kgstore.language.terms import stems, terms
from kgstore.recall.answer.proposals import Proposal, bag, overlap
from kgstore.recall.answer.spans import Spans
from kgstore.recall.matching import is_quantity
from kgstore.recall.question import Question
from kgstore.recall.weights import Signals

CODE = regex.compile(r"(?<=^|[\s(])`[^`\s](?:[^`\n]{0,58}[^`\s])?`(?!`)")
"""A name or a command in backticks."""


def of_the_models(proposal: Proposal, spans: Spans, written: GeneratedText) -> Signals:
    own, theirs, support = bag(proposal.text), bag(written.text), spans.support(proposal.text)
    as_written = overlap(own, theirs)
    return {
        "span": sum(span.chance for held, span in spans.likely if held == own),
        "like spans": support,
        "log like spans": math.log(support + 0.01),
        "holds spans": sum(
            span.chance for held, span in spans.likely if held <= own and span.line in proposal.lines
        ),
        "like written": as_written,
        "like surely written": as_written * math.exp(written.log_probability),
        "holds written": float(bool(theirs) and theirs <= own),
        "written speaker": as_written * (proposal.text == proposal.lines[0].speaker),
    }


def of_its_words(question: Question, proposal: Proposal, sentence: str) -> Signals:
    text, line = proposal.text, proposal.lines[0]
    telling, is_speaker, length = stems(text), text == line.speaker, math.log1p(len(text.split()))
    asked = sum(term in question.known for term in telling) / max(len(telling), 1)
    is_code = float(question.kind == "what" and bool(CODE.fullmatch(text)))
    offers_a_choice, is_who = "or" in question.asked_words, question.kind == "who"
    return {
        "length": length,
        "length, for what": length * (question.kind == "what" and not question.sought),
        "words of the question": asked * (not offers_a_choice),
        "only words of the question": float(asked == 1 and not offers_a_choice),
        "sentence's cover": len(set(terms(sentence)).intersection(question.keywords))
        / max(len(question.keywords), 1),
        "in a question": float(is_question(sentence) and not is_speaker),
        "speaker": float(is_speaker and not is_who),
        "speaker, for who": float(is_speaker and is_who),
        "likely speaker": line.chance * (is_speaker and is_who),
        "speaker of an I": float(is_speaker and is_who and bool(FIRST_PERSON.search(sentence))),
        "speaker who opened": float(
            is_speaker and is_who and bool(line.ranked and not line.ranked.turn.depth)
        ),
        "mention": float(text.startswith("@")),
        "code": is_code,
        "likely code": is_code * line.chance / max(len(CODE.findall(line.text)), 1),
        "has an I, for who": float(is_who and bool(FIRST_PERSON.search(text))),
        "name, if wanted": float(question.kind in ("who", "where") and text[0].isupper()),
        "no number, if wanted": float(question.kind in ("how many", "how long") and not is_quantity(text)),
    }
