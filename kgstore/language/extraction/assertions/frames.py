"""A verb's frame: the mood, tense and date that auxiliaries, adverbs and verbs like "want to" give it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date

from kgstore.language.dates import TimeExpression, find_periods
from kgstore.language.extraction.parsing.syntax import SUBJECTS, ParsedSentence, Word
from kgstore.language.lexicon import VERBS, WORDS
from kgstore.model import Period, Tense

Mood = tuple[str, ...]
"""The negation and modality that precede the verb in a relation: "not", "might", "want to"."""
_AHEAD = frozenset({"next", "tomorrow", "soon"})


@dataclass(frozen=True)
class Clause:
    """A verb and its frame."""

    verb: Word
    subject: Word | None
    """None for the speaker, where chat style has dropped the "I"."""
    mood: Mood = ()
    tense: Tense = "present"
    ended: bool = False
    outer: Clause | None = None
    """The clause that this one continues, and whose date it shares."""

    @property
    def is_about_speaker(self) -> bool:
        return self.subject is None or self.subject.is_speaker

    @property
    def relation(self) -> str:
        """The verb's form in a relation: "give up", "be born", or the "working" of "start working"."""
        verb, passive = self.verb, self.verb.all("auxpass")
        as_written = " ".join(word.lower for word in (verb, *verb.all("prt")))
        if verb.lower == "got" and self.tense == "present":
            return "have"
        if passive and verb.tag in ("VBN", "VBD") and not (passive[-1].lower == "'s" and verb.first("dobj")):
            return f"{passive[-1].lemma} {as_written}"
        is_gerund = verb.tag == "VBG" and bool(self.mood) and self.mood[-1] in VERBS["aspectual"]
        return as_written if is_gerund else verb.phrasal


def framed(verb: Word, subject: Word | None, stance: Mood) -> Clause:
    """The clause of a finite verb. `stance` is the mood of the report or belief that it is part of."""
    modals = [word.lemma for word in verb.all("aux", "auxpass") if word.lemma in VERBS["modals"]]
    if verb.has("'d") and verb.tag == "VBN" and not verb.has("have"):
        modals = []  # "I'd moved" is "I had moved".
    adverbs = {word.lower for word in verb.under("advmod", "neg", "intj", "npadvmod")}
    no_longer = {"no", "longer"} <= adverbs
    negation = ["not"] if no_longer or is_negated(verb) else []
    mood = (*stance, *sorted(adverbs & WORDS["hedges"])[:1], *modals, *negation)
    ended = no_longer or (bool(negation) and any(map(_is_any_more, verb.subtree())))
    return Clause(verb, subject, mood, "future" if {"will", "shall"} & set(modals) else _tense(verb), ended)


def chained(clause: Clause) -> Clause | None:
    """For a catenative verb such as "want to" or "start", the clause of the verb that follows it."""
    verb = clause.verb
    adjective = verb.first("acomp") if verb.lemma in ("be", "feel") else None
    inner = _complement(verb, adjective)
    if inner is None:
        return None
    negation = ("not",) if is_negated(inner) else ()
    following = replace(clause, verb=inner, outer=clause)
    if verb.lower == "used" and not verb.first("auxpass"):
        return replace(following, mood=(*clause.mood, *negation), tense="past", ended=True)
    if verb.lower == "going" and clause.tense != "past":
        return replace(following, mood=("will", *clause.mood, *negation), tense="future")
    link = f"{verb.lemma} {adjective.lower}" if adjective else clause.relation
    link = "plan" if verb.lower == "going" else link
    return replace(following, mood=(*clause.mood, f"{link} to" if inner.is_infinitive else link, *negation))


def is_negated(verb: Word) -> bool:
    words = [child for head in (verb, *verb.all("acomp", "attr")) for child in head.all("neg", "advmod")]
    is_additive = verb.has("only") or any(word.has("only") for word in verb.all("preconj"))
    is_neither = verb.has("neither") or verb.follows_nor
    return is_neither or (not is_additive and any(word.lower in WORDS["negations"] for word in words))


def _complement(verb: Word, adjective: Word | None) -> Word | None:
    inner = verb.first("xcomp") or (adjective.first("xcomp") if adjective else None)
    if verb.lemma == "help":
        inner = inner or verb.first("ccomp")
    if inner is None or not inner.is_verb or verb.first("dobj", "attr") or inner.first(*SUBJECTS):
        return None
    if inner.is_infinitive:
        return None if verb.lemma in VERBS["purposive"] else inner
    return inner if verb.phrasal in VERBS["aspectual"] else None


def _is_any_more(word: Word) -> bool:
    return word.lower == "anymore" or (word.lower in ("more", "longer") and word.has("any"))


def _tense(verb: Word) -> Tense:
    auxiliaries = verb.all("aux", "auxpass")
    if (auxiliaries or [verb])[0].tag == "VBD" or (verb.tag == "VBN" and not auxiliaries):
        return "past"
    if verb.tag == "VBN" and any(word.lemma == "have" or word.lower == "'d" for word in auxiliaries):
        # "I've lived here since 2019" still holds, and "I've got a dog" is not an event.
        still_holds = verb.has("since", "for", "always") and verb.lemma in VERBS["lasting"]
        return "present" if still_holds or verb.lower == "got" else "past"
    return "present"


def timing(clause: Clause, sentence: ParsedSentence, today: date | None) -> tuple[Tense, Period | None]:
    """The tense of `clause` and its period. "I'm moving next month" is in the future."""
    dated = dates_of(clause, sentence)
    period = None
    if dated:
        # "I've been here since March" looks back, though it is in the present.
        looks_back = any(above.lower == "since" for above in dated[0].ancestors()) or clause.verb.has("been")
        dates = find_periods(sentence.text, today, "past" if looks_back else clause.tense)
        # Something that "moved from Monday to Friday" is on Friday.
        scheduled = [day for day in dates if day.is_scheduled and any(_covers(day, word) for word in dated)]
        own = scheduled or [day for day in dates if _covers(day, dated[0])]
        period = own[0].period if own else None
    is_ahead = any(word.lower in _AHEAD for word in (*dated, *clause.verb.under("advmod", "npadvmod")))
    if period and today and period.start > today:
        is_ahead = not any(above.lower in ("until", "till") for above in dated[0].ancestors())
    return "future" if is_ahead and clause.tense == "present" else clause.tense, period


def _covers(expression: TimeExpression, word: Word) -> bool:
    return expression.start <= word.start < expression.end


def dates_of(clause: Clause, sentence: ParsedSentence) -> list[Word]:
    """The date words of the clause's own verb, else those of the clause that it continues."""
    own = [word for word in sentence.words if word.is_date and _dated_verb(word) is clause.verb]
    return own or (dates_of(clause.outer, sentence) if clause.outer else [])


def _dated_verb(word: Word) -> Word | None:
    """The nearest verb above `word` that heads a clause, and is not part of a value."""
    for above in word.ancestors():
        if above.is_verb and (above.first("nsubj", "nsubjpass", "csubj") or above.dep in ("ROOT", "conj")):
            return above
    return None
