"""What a sentence tells of its speaker, though the speaker is not its subject."""

from collections.abc import Iterator

from kgstore.language.extraction.clauses import Clause
from kgstore.language.extraction.lexicon import OPINIONS, SECOND_PERSON, VERBS, WORDS
from kgstore.language.extraction.phrases import is_speaker, listed, phrase
from kgstore.language.extraction.predicates import Edge, prepositional, values
from kgstore.language.extraction.referents import Referents
from kgstore.language.extraction.syntax import Word
from kgstore.language.terms import terms

_POINTERS = frozenset({"it", "this", "that", "these", "they", "there"})
_PARTICIPLES = dict(entry.split("=") for entry in VERBS["moving"])
_MAX_EFFECT = 5
"""Words in the relation of "Yoga helps me relax"."""


def speakers_edges(clause: Clause, referents: Referents) -> Iterator[Edge]:
    """What the speaker shows, thinks of a thing, or is moved to do."""
    verb, subject = clause.verb, clause.subject
    if subject is None or clause.is_about_speaker or set(clause.mood) - {"can", "probably"}:
        return
    if verb.lemma != "be":
        yield from _effects(verb, subject, referents)
    elif verb.has("here"):
        yield from values("share", verb.first("attr") or subject, referents)
    elif opinion := _opinion(verb):
        yield from _opinions(verb, subject, opinion, referents)
    elif subject.lower in _POINTERS and not referents.of(subject) and (shown := verb.first("attr")):
        yield from _descriptions(shown, referents)


def possessions(referents: Referents) -> Iterator[Edge]:
    """Whatever else "my pottery class" is part of, it says that the speaker has one."""
    for noun in referents.sentence.words:
        owners = [word for word in noun.all("poss") if is_speaker(word)]
        is_thing = noun.pos == "NOUN" and noun.lemma not in WORDS["vague"] | WORDS["inalienable"]
        if owners and is_thing and not _may_not_exist(noun):
            extras = noun.all("relcl", "acl", "case")
            if value := phrase(noun, referents, without=[*owners, *extras]):
                yield Edge("have", value)


def _may_not_exist(noun: Word) -> bool:
    return any(
        above.lemma in VERBS["unreal"] | VERBS["losing"] or above.is_infinitive for above in noun.ancestors()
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


def _opinions(verb: Word, subject: Word, opinion: Word, referents: Referents) -> Iterator[Edge]:
    """ "Pottery is relaxing" and "it was great to see Rome" hold for the speaker, and for no one else."""
    thing = (verb.first("xcomp", "advcl") or opinion.first("xcomp")) if subject.lower == "it" else subject
    if thing is None or thing.pos == "PRON" or thing.first("nsubj") or _is_compliment(thing):
        return
    for adjective in opinion.conjuncts():
        if adjective.lower in OPINIONS:
            for edge in values(f"find {adjective.lower}", thing, referents):
                if " " in edge.value or thing.is_name or not thing.first("det"):
                    yield edge


def _is_compliment(thing: Word) -> bool:
    is_yours = thing.has("that", "those") or any(word.lower in SECOND_PERSON for word in thing.subtree())
    return is_yours or thing.lemma in ("hear", "talk", "chat", "catch", "know")


def _descriptions(shown: Word, referents: Referents) -> Iterator[Edge]:
    """ "It's a map of Lisbon" tells what the speaker is talking of, if not what "it" is."""
    if (
        shown.pos in ("NOUN", "PROPN")
        and shown.lemma not in WORDS["vague"]
        and not shown.has("no")
        and not _is_compliment(shown)
    ):
        for edge in values("describe", shown, referents):
            if shown.is_name or len(terms(edge.value)) > 1:
                yield edge


def _effects(verb: Word, cause: Word, referents: Referents) -> Iterator[Edge]:
    """ "It reminds me of home", "it made me realize that…" and "yoga helps me relax"."""
    effect = verb.first("ccomp", "xcomp", "oprd")
    who = (effect.first("nsubj") if effect else None) or verb.first("dobj", "dative")
    if who is None or who.lower not in ("me", "us"):
        return
    if cause.pos == "PRON" and not referents.of(cause):
        if participle := _PARTICIPLES.get(verb.lemma):
            yield from prepositional(verb, f"be {participle}", referents)
            for thing in verb.all("dobj"):
                if thing is not who:
                    yield from values(f"be {participle}", thing, referents)
        elif effect and effect.tag == "VB" and verb.lemma in ("make", "help"):
            for thing in effect.all("dobj", "ccomp"):
                yield from values(effect.phrasal, thing, referents)
            if not effect.first("dobj"):
                yield from prepositional(effect, effect.phrasal, referents)
    elif effect and verb.lemma in VERBS["causing"]:
        owners = [word for word in effect.subtree() if word.lower in ("my", "our")]
        text = phrase(effect, referents, without=[who, *owners])
        if text and len(text.split()) <= _MAX_EFFECT and referents.speaker not in text:
            result = text.lower() if effect.tag == "VB" else f"be {text.lower()}"
            yield from values(f"{result} because of", cause, referents)
