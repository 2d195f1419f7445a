"""Joins a sentence's subjects, relations, values and times, and drops the small talk."""

from collections.abc import Iterator
from datetime import date

from kgstore.language.extraction.clauses import Clause, clauses
from kgstore.language.extraction.lexicon import OPINIONS, SECOND_PERSON, VERBS, WORDS
from kgstore.language.extraction.phrases import is_speaker, listed, phrase
from kgstore.language.extraction.predicates import Edge, edges
from kgstore.language.extraction.referents import Referents
from kgstore.language.extraction.roles import apposed_roles, stated_roles
from kgstore.language.extraction.syntax import Word
from kgstore.language.extraction.timing import dates_of, timing
from kgstore.model import Assertion

_Triple = tuple[str, str, str]


def assertions(referents: Referents, today: date | None) -> Iterator[Assertion]:
    """What the sentence of `referents` asserts."""
    yield from apposed_roles(referents)
    for clause in clauses(referents.sentence):
        if not _is_english(clause) or _is_small_talk(clause):
            continue
        roles = list(stated_roles(clause, referents))
        yield from roles
        if roles and clause.verb.lemma not in VERBS["acquiring"] - {"have"}:
            continue
        tense, when = timing(clause, referents.sentence, today)
        for subject, relation, value in _triples(clause, referents):
            if subject != value:
                yield Assertion(
                    subject=subject,
                    relation=relation,
                    value=value,
                    tense=tense,
                    when=when,
                    ended=clause.ended,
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
    if turned := list(_speakers_view(clause, referents)):
        for edge in turned:
            yield referents.speaker, edge.relation, edge.value
        return
    found = [_in_mood(clause, edge) for edge in edges(clause, referents)] or _bare_event(clause, referents)
    for subject in _subjects(clause, referents):
        for edge in found:
            if not _is_courtesy(edge, clause, referents):
                yield subject, edge.relation, edge.value


def _subjects(clause: Clause, referents: Referents) -> Iterator[str]:
    if clause.subject is None:
        yield referents.speaker
        return
    for word in listed(clause.subject):
        is_denied = word.has("no", "neither") or word.lemma in ("none", "neither")
        if not is_denied and word.pos not in ("ADJ", "NUM", "DET") and (subject := phrase(word, referents)):
            yield subject


def _in_mood(clause: Clause, edge: Edge) -> Edge:
    return Edge(" ".join([*clause.mood, edge.relation]).replace("not not ", "not "), edge.value)


def _is_courtesy(edge: Edge, clause: Clause, referents: Referents) -> bool:
    """ "I'm proud of you" and "I love your idea" are said for the listener's sake."""
    if not any(word.lower in SECOND_PERSON for word in clause.verb.subtree() if word is not clause.subject):
        return False
    is_deed = clause.tense != "present" and clause.verb.lemma not in VERBS["encouraging"] | VERBS["liking"]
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


def _speakers_view(clause: Clause, referents: Referents) -> Iterator[Edge]:
    """Clauses whose subject is a thing, but which tell of the speaker."""
    verb, subject = clause.verb, clause.subject
    if subject is None or clause.is_about_speaker or set(clause.mood) - {"can", "probably"}:
        return
    if verb.lemma == "be" and (verb.has("here") or subject.lower in ("this", "these")):
        shown = verb.first("attr") or subject
        if verb.has("here") or shown.has("my", "our"):
            yield from _each("share", shown, referents)
    elif verb.lemma == "be" and (opinion := _opinion(verb)):
        thing = (verb.first("xcomp", "advcl") or opinion.first("xcomp")) if subject.lower == "it" else subject
        if thing and not thing.first("nsubj") and (thing.pos != "PRON") and not _is_about_listener(thing):
            for adjective in opinion.conjuncts():
                if adjective.lower in OPINIONS:
                    yield from _each(f"find {adjective.lower}", thing, referents)
    elif verb.lemma in VERBS["causing"] and (effect := _effect(verb, referents)):
        yield from _each(f"{effect} because of", subject, referents)


def _each(relation: str, head: Word, referents: Referents) -> Iterator[Edge]:
    return (Edge(relation, value) for word in listed(head) if (value := phrase(word, referents)))


def _is_about_listener(thing: Word) -> bool:
    return thing.lemma in ("hear", "talk", "chat", "catch", "know") or any(
        word.lower in SECOND_PERSON for word in thing.subtree()
    )


def _opinion(verb: Word) -> Word | None:
    """The adjective of "is relaxing", or of "was an amazing experience"."""
    complement = verb.first("acomp", "attr")
    if (
        complement
        and complement.lemma in WORDS["vague"] - OPINIONS
        and not complement.first("prep", "relcl", "acl")
    ):
        complement = complement.first("amod")
    return complement if complement and complement.lower in OPINIONS else None


def _effect(verb: Word, referents: Referents) -> str | None:
    """What the speaker is caused to do: the "relax" of "helps me relax"."""
    for effect in verb.all("ccomp", "xcomp", "oprd"):
        who = effect.first("nsubj") or verb.first("dobj")
        if who and is_speaker(who) and effect.start > verb.start:
            owners = [word for word in effect.subtree() if word.lower in ("my", "our")]
            text = phrase(effect, referents, without=[who, *owners])
            if text and len(text.split()) <= 5 and referents.speaker not in text:
                return text.lower() if effect.tag == "VB" else f"be {text.lower()}"
    return None
