"""Finds a message's English prose, and tells statements from questions and conditions."""

from collections.abc import Iterator

import regex

from kgstore.language.english import englishness
from kgstore.language.extraction.cleanup.markup import plain_lines
from kgstore.language.extraction.cleanup.speech import FluentText, fluent
from kgstore.language.lexicon import CHAT, OPINIONS, SPEAKER_PRONOUNS, VERBS, WORDS, one_of
from kgstore.language.sentences import sentences
from kgstore.language.terms import STOP_WORDS, words

MAX_CLAUSE = 400
"""In characters. A longer run with no pause is data, or too hard for the parser."""
_MAX_SENTENCE = 2_000

_SUBJECT = one_of(CHAT["subjects"] | {"my", "our"})
_AUXILIARY = one_of(CHAT["auxiliaries"])
_QUESTION_WORD = one_of(CHAT["question_words"])
_ASKING = rf"{_AUXILIARY}\ (?:{_SUBJECT}|(?i:u|your|any\w*)\b)"
_CLAUSE = rf"(?:{_SUBJECT}|\w+(?:ed|'s|'t)\b|{one_of(VERBS['subjectless'] | CHAT['openers'] | {'just'})})"
_CONDITION = regex.compile(one_of(CHAT["conditions"]))

# The parser does best with one main clause at a time, and a statement often runs into a question.
_PAUSE = regex.compile(
    rf"""
      ;\x20
    | (?:\ ?[–—]\ ?|\ --?\ |:\ )(?={_CLAUSE}|{_QUESTION_WORD}|{_ASKING})
      (?<!^\w+ing\ .*(?=that|you))                       # "Running a marathon - that's great"
      (?<!(?i:said|says|wrote|writes|texted|yesterday|today|decision|decided|agreed|action|items?):\ )
    | (?:,\ (?:and\ |but\ )?|\ but\ )(?=(?:I|it|we|they|he|she|that's|you)\b)
      (?<=^(?:\w+,\ )?{_CLAUSE}.{{12,}})
      (?<!\b(?:said|says|think|guess|mean|know|thought),\ |(?i:\b(?:when|once)\b).*)
    | ,\ (?:(?:and|but|so)\ )?(?=(?:how|what)\ about|{_QUESTION_WORD}\ {_ASKING}|{_ASKING}\ \w)
    """,
    regex.VERBOSE,
)
_QUESTION = regex.compile(
    rf"\?[!.\"]*+$|^{_ASKING}|^{_QUESTION_WORD}(?:'s| {_AUXILIARY})|^(?i:what an?|how)\b"
)
_COURTESY = regex.compile(one_of(CHAT["courtesies"]))
_SPEAKER = regex.compile(one_of(SPEAKER_PRONOUNS))
_EMPTY = STOP_WORDS | OPINIONS | WORDS["intensifiers"]
_CODE = regex.compile(r"[{}=<>|\\]|::|\w\(")
_LETTER = regex.compile(r"\p{L}")
_MARK = regex.compile(r"[^\w ]|_")


def english_clauses(text: str) -> list[FluentText]:
    """The distinct main clauses of the English prose in `text`, without markup or disfluencies."""
    clauses = list(dict.fromkeys(_clauses(text)))
    scores = [englishness(clause.text) for clause in clauses]
    # A clause with no sign of any language is taken to be in the language of the whole turn.
    overall = sum(scores)
    return [clause for clause, score in zip(clauses, scores, strict=True) if (score or overall) >= 0]


def is_statement(sentence: str) -> bool:
    """Whether `sentence` could state a fact: it is not a question, condition, courtesy or lone word."""
    if " " not in sentence or _QUESTION.search(sentence) or _CONDITION.search(sentence):
        return False
    if _COURTESY.match(sentence) and not _SPEAKER.search(sentence):
        return False
    return not _EMPTY.issuperset(words(sentence))


def _clauses(text: str) -> Iterator[FluentText]:
    for line in plain_lines(text):
        for sentence in sentences(line.replace("...", "\n")):
            if len(sentence) <= _MAX_SENTENCE and not _is_code(sentence):
                for clause in _main_clauses(sentence):
                    if len(clause) <= MAX_CLAUSE and _LETTER.search(clause):
                        yield fluent(clause)


def _is_code(sentence: str) -> bool:
    return _CODE.search(sentence) is not None or len(_MARK.findall(sentence)) > 8 + len(sentence) // 8


def _main_clauses(sentence: str) -> list[str]:
    """Splits a sentence at its pauses, but keeps a condition together with all that follows it."""
    parts = [part.strip() for part in _PAUSE.split(sentence)]
    first = next((index for index, part in enumerate(parts) if _CONDITION.search(part)), len(parts))
    return [*parts[:first], ", ".join(parts[first:])]
