"""What a sentence says about its speaker, when the speaker is not its subject."""

from collections.abc import Iterator

from kgstore.language.extraction.assertions.complements import Predicate, nominal, prepositional
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.filters import mentions_listener
from kgstore.language.extraction.assertions.frames import Clause
from kgstore.language.extraction.assertions.phrases import phrase
from kgstore.language.extraction.assertions.verbs import verbal_predicates
from kgstore.language.extraction.parsing.syntax import Word
from kgstore.language.lexicon import INTANGIBLE, OPINIONS, ROLES, VERBS, WORDS
from kgstore.language.terms import STOP_WORDS, words

_POINTERS = frozenset({"it", "this", "these"})
_PARTICIPLES = dict(entry.split("=") for entry in VERBS["moving"])
_NEVER_POSSESSIONS = WORDS["general"] | WORDS["systems"]
_NOT_POSSESSIONS = WORDS["vague"] | WORDS["inalienable"] | WORDS["abstractions"]
_MAX_EFFECT = 5
"""The most words that the effect in "Yoga helps me relax" may have."""


def speaker_predicates(clause: Clause, referents: Referents) -> Iterator[Predicate]:
    """What the speaker shows, thinks of a thing, or is moved to do."""
    verb, subject = clause.verb, clause.subject
    if subject is None or clause.is_about_speaker or set(clause.mood) - {"can", "probably"}:
        return
    if _is_adjective(verb, subject):
        yield from _opinions(verb, subject, verb, referents)
    elif verb.lemma != "be":
        yield from _effects(verb, subject, referents)
    elif verb.has("here"):
        yield from nominal("share", verb.first("attr") or subject, referents)
    elif opinion := _opinion(verb, subject):
        yield from _opinions(verb, subject, opinion, referents)
    elif subject.lower in _POINTERS and not referents.of(subject) and (shown := verb.first("attr")):
        yield from _descriptions(shown, referents)


def possessions(referents: Referents) -> Iterator[str]:
    """What the speaker has. Wherever "my pottery class" stands, it implies that they have one.

    A noun on its own is too often a figure of speech ("my rock"), unless it is a person or a pet.
    """
    for noun in referents.sentence.words:
        owners = [word for word in noun.all("poss") if word.is_speaker]
        if owners and noun.pos == "NOUN" and noun.has("my") and _can_be_had(noun):
            value = phrase(noun, referents, without=[*owners, *noun.all("relcl", "acl", "case")])
            if value and (" " in value or noun.lemma in ROLES):
                yield value


def _can_be_had(noun: Word) -> bool:
    if noun.lemma in _NOT_POSSESSIONS and not noun.first("compound"):
        return False
    if noun.lemma in _NEVER_POSSESSIONS or noun.dep == "attr" or noun.has(*WORDS["favourites"]):
        return False
    verb = noun.verb_above
    if verb is None or (verb.lemma == "look" and verb.has("at")):
        return True
    is_planned = verb.is_infinitive and (noun.dep == "dobj" or noun.has("our"))
    return not is_planned and verb.lemma not in VERBS["unreal"] | VERBS["losing"]


def _is_adjective(verb: Word, subject: Word) -> bool:
    """Whether it is the "relaxing" of "gardening is relaxing", and not of "Tom is relaxing"."""
    is_thing = subject.pos in ("NOUN", "VERB") and subject.lemma not in ROLES
    return is_thing and verb.tag == "VBG" and verb.lower in OPINIONS and not verb.first("dobj")


def _opinion(verb: Word, subject: Word) -> Word | None:
    """The adjective of "is relaxing", or of "was an amazing experience"."""
    complement = verb.first("acomp", "attr")
    if complement is None or (subject.is_verb and complement.pos == "ADJ"):
        return complement
    if complement.lemma in WORDS["vague"] - OPINIONS and not complement.first("prep", "relcl", "acl"):
        complement = complement.first("amod")
    return complement if complement and complement.lower in OPINIONS else None


def _opinions(verb: Word, subject: Word, opinion: Word, referents: Referents) -> Iterator[Predicate]:
    """An opinion is the speaker's: "pottery is relaxing", "it was great to see Rome"."""
    thing = (verb.first("xcomp", "advcl") or opinion.first("xcomp")) if subject.lower == "it" else subject
    if subject.lower == "it" and opinion.dep == "amod":
        return  # "It's a magical world to escape to" is about the world.
    if thing is None or thing.pos == "PRON" or thing.first("nsubj") or _is_compliment(thing):
        return
    for adjective in opinion.conjuncts():
        if adjective.lower in OPINIONS:
            for predicate in nominal(f"find {adjective.lower}", thing, referents):
                is_whole = not thing.first("det") and not (thing.is_verb and thing.first("conj"))
                if " " in predicate.value or thing.is_name or is_whole:
                    yield predicate


def _is_compliment(thing: Word) -> bool:
    is_yours = thing.has("that", "those") or mentions_listener(thing)
    return is_yours or thing.lemma in ("hear", "talk", "chat", "catch", "know")


def _descriptions(shown: Word, referents: Referents) -> Iterator[Predicate]:
    """What the speaker describes, when "it" cannot be resolved: "it's a map of Lisbon"."""
    if (
        shown.pos in ("NOUN", "PROPN")
        and shown.lemma not in INTANGIBLE
        and shown.has("a", "an")
        and not any(word.is_infinitive for word in shown.children)
        and not _is_compliment(shown)
    ):
        for predicate in nominal("describe", shown, referents):
            # A short description is most often a figure of speech: "it was a roller coaster".
            is_detailed = len(set(words(predicate.value)) - OPINIONS - STOP_WORDS - WORDS["abstractions"]) > 2
            if is_detailed or any(word.is_name for word in shown.subtree()):
                yield predicate


def _effects(verb: Word, cause: Word, referents: Referents) -> Iterator[Predicate]:
    """What something does to the speaker: "it reminds me of home", "yoga helps me relax"."""
    effect = verb.first("ccomp", "xcomp", "oprd")
    who = (effect.first("nsubj") if effect else None) or verb.first("dobj", "dative")
    if who is None or who.lower not in ("me", "us"):
        return
    if cause.pos == "PRON" and not referents.of(cause):
        yield from _uncaused(verb, effect, referents)
    elif effect and verb.lemma in VERBS["causing"]:
        owners = [word for word in effect.subtree() if word.lower in ("my", "our")]
        text = phrase(effect, referents, without=[who, *owners])
        if text and len(text.split()) <= _MAX_EFFECT and referents.speaker not in text:
            result = text.lower() if effect.tag == "VB" else f"be {text.lower()}"
            yield from nominal(f"{result} because of", cause, referents)


def _uncaused(verb: Word, effect: Word | None, referents: Referents) -> Iterator[Predicate]:
    """The effect alone, when its cause is an "it" or a "they" that cannot be resolved."""
    if participle := _PARTICIPLES.get(verb.lemma):
        things = [word for word in verb.all("dobj") if not word.is_speaker]
        for thing in things:
            yield from nominal(f"be {participle}", thing, referents)
        if not things:
            yield from prepositional(f"be {participle}", verb, referents)
    elif effect and effect.tag == "VB" and effect.lemma != "be" and verb.lemma in ("make", "help"):
        yield from verbal_predicates(Clause(effect, None), referents)
