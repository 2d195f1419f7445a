"""Joins a sentence's subjects, relations, values and times, and drops the small talk."""

from collections.abc import Iterator
from datetime import date

from kgstore.language.extraction.clauses import Clause, clauses
from kgstore.language.extraction.lexicon import OPINIONS, SECOND_PERSON, VERBS, WORDS
from kgstore.language.extraction.phrases import is_speaker, listed, phrase
from kgstore.language.extraction.predicates import Edge, edges
from kgstore.language.extraction.referents import Referents
from kgstore.language.extraction.roles import apposed_roles, stated_roles
from kgstore.language.extraction.speaker import possessions, speakers_edges
from kgstore.language.extraction.timing import dates_of, timing
from kgstore.language.terms import terms
from kgstore.model import Assertion

_Triple = tuple[str, str, str]


def assertions(referents: Referents, today: date | None) -> list[Assertion]:
    """What the sentence of `referents` asserts."""
    found = list(apposed_roles(referents))
    for clause in clauses(referents.sentence):
        if _is_english(clause) and not _is_small_talk(clause):
            found += _of_clause(clause, referents, today)
    said = {term for one in found for term in terms(f"{one.subject} {one.relation} {one.value}")}
    for edge in possessions(referents):
        if not said.issuperset(terms(edge.value)):
            found.append(Assertion(subject=referents.speaker, relation=edge.relation, value=edge.value))
    return found


def _of_clause(clause: Clause, referents: Referents, today: date | None) -> Iterator[Assertion]:
    roles = list(stated_roles(clause, referents))
    yield from roles
    if roles and clause.verb.lemma not in VERBS["acquiring"] - {"have"}:
        return
    tense, when = timing(clause, referents.sentence, today)
    for subject, relation, value in _triples(clause, referents):
        if subject != value:
            yield Assertion(
                subject=subject, relation=relation, value=value, tense=tense, when=when, ended=clause.ended
            )


def _is_english(clause: Clause) -> bool:
    """The parser finds a verb in any language."""
    verb = clause.verb
    return verb.is_known_verb or (
        verb.text.isalpha() and (clause.is_about_speaker or verb.lower.endswith("ed"))
    )


def _is_small_talk(clause: Clause) -> bool:
    """Whether it is a compliment, a maxim or an offer, as most of what is said of "you" is."""
    verb, subject = clause.verb, clause.subject
    if subject is None or subject.lower != "you":
        is_yours = subject is not None and any(word.lower in SECOND_PERSON for word in subject.subtree())
        return is_yours and (bool(clause.mood) or verb.lemma not in VERBS["biographical"])
    if set(clause.mood) - {"not", "reportedly"} or verb.dep not in ("ROOT", "conj", "ccomp"):
        return True
    is_event = clause.tense == "past" and verb.lemma not in VERBS["encouraging"]
    names_something = any(word.is_name for word in verb.subtree())
    return not (is_event or verb.lemma in VERBS["biographical"] or names_something)


def _triples(clause: Clause, referents: Referents) -> Iterator[_Triple]:
    if turned := list(speakers_edges(clause, referents)):
        for edge in turned:
            yield referents.speaker, edge.relation, edge.value
        return
    if _is_empty_praise(clause):
        return
    found = [_in_mood(clause, edge) for edge in edges(clause, referents)] or _bare_event(clause, referents)
    for subject in _subjects(clause, referents):
        for edge in found:
            if not _is_courtesy(edge, clause, referents):
                yield subject, edge.relation, edge.value


def _is_empty_praise(clause: Clause) -> bool:
    """ "That plate is awesome" and "things are going well" have a subject in form only."""
    subject, adjective = clause.subject, clause.verb.first("acomp")
    if subject is None or subject.is_name or subject.pos == "PRON" or subject.first("poss"):
        return False
    is_pointed_at = subject.has("that", "those") and not subject.first("compound")
    return is_pointed_at or (adjective is not None and adjective.lower in OPINIONS)


def _subjects(clause: Clause, referents: Referents) -> Iterator[str]:
    if clause.subject is None:
        yield referents.speaker
        return
    if clause.subject.has("no", "neither", "either", "or", "nor") or clause.subject.lemma in (
        "none",
        "neither",
    ):
        return
    for word in listed(clause.subject):
        if word.pos not in ("ADJ", "NUM", "DET") and (subject := phrase(word, referents)):
            yield subject


def _in_mood(clause: Clause, edge: Edge) -> Edge:
    return Edge(" ".join([*clause.mood, edge.relation]).replace("not not ", "not "), edge.value)


def _is_courtesy(edge: Edge, clause: Clause, referents: Referents) -> bool:
    """ "I'm proud of you" and "I love your idea" are said for the listener's sake."""
    if not any(word.lower in SECOND_PERSON for word in clause.verb.subtree() if word is not clause.subject):
        return False
    is_deed = (
        clause.tense != "present"
        and set(clause.mood) <= {"will"}
        and clause.verb.lemma not in VERBS["encouraging"] | VERBS["liking"]
    )
    return not is_deed and referents.addressee is not None and referents.addressee in edge.value


def _bare_event(clause: Clause, referents: Referents) -> list[Edge]:
    """A verb with nothing after it is its own value: Ana -did-> graduate, Ana -want to-> travel."""
    verb = clause.verb
    if (
        verb.first("dobj", "ccomp", "xcomp", "acomp", "attr", "oprd")
        or verb.lemma in VERBS["hollow"] | VERBS["hollow_alone"]
    ):
        return []
    if not (dates_of(clause, referents.sentence) or verb.phrasal in VERBS["life_events"]):
        return []
    if passive := verb.first("auxpass"):
        return [_in_mood(clause, Edge(passive.lemma, verb.lower))]
    auxiliary = ["did" if clause.tense == "past" else "do"] if set(clause.mood) <= {"not"} else []
    return [Edge(" ".join([*auxiliary, *clause.mood]), verb.phrasal)]
