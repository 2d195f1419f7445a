"""Constructions whose assertion does not follow their grammar: roles, handovers, favourites and fixes."""

from collections.abc import Iterator

from kgstore.language.extraction.assertions.complements import Predicate, nominal, prepositional
from kgstore.language.extraction.assertions.coreference import Referents, full_name, name_of
from kgstore.language.extraction.assertions.frames import Clause
from kgstore.language.extraction.assertions.phrases import phrase
from kgstore.language.extraction.parsing.syntax import Word
from kgstore.language.lexicon import ROLES, VERBS, WORDS
from kgstore.model import Assertion, Tense


def apposed_roles(referents: Referents) -> Iterator[Assertion]:
    """The roles in "my sister Lena" and "Lena, my sister", wherever they stand in the sentence."""
    for word in referents.sentence.words:
        if word.lemma in ROLES and (name := name_of(word)):
            yield from _roles(word.first("poss"), word, name, referents)
        elif word.is_name:
            for role in (noun for noun in word.all("appos", "compound", "nmod") if noun.lemma in ROLES):
                yield from _roles(role.first("poss") or word.first("poss"), role, word, referents)


def stated_roles(clause: Clause, referents: Referents) -> Iterator[Assertion]:
    """The roles in "Lena is my sister", "my dog's name is Rex" and "I have a dog named Rex"."""
    verb, subject, other = clause.verb, clause.subject, clause.verb.first("attr", "oprd", "dobj", "acomp")
    if clause.mood or subject is None or other is None:
        return
    if verb.lemma == "be" or (verb.lemma in VERBS["naming"] and verb.first("auxpass")):
        frame = {"tense": clause.tense, "ended": clause.ended}
        for assertion in _equated(subject, other, referents):
            yield assertion if assertion.ended else assertion.model_copy(update=frame)
    elif verb.lemma in VERBS["acquiring"]:
        for role in other.conjuncts():
            if role.lemma in ROLES and not role.first("poss") and (name := name_of(role)):
                yield from _roles(subject, role, name, referents)


def _equated(subject: Word, other: Word, referents: Referents) -> Iterator[Assertion]:
    bearer = (subject.first("poss") if subject.lemma == "name" else None) or subject
    for role, name in ((bearer, other), (other, bearer)):
        if role.lemma in ROLES and name.pos != "PRON" and not name.first("det", "poss"):
            yield from _roles(role.first("poss"), role, name, referents)


def _roles(owner: Word | None, role: Word, names: Word, referents: Referents) -> Iterator[Assertion]:
    if owner is None:
        return
    subject = referents.of(owner) if owner.pos == "PRON" else phrase(owner, referents, owner.all("case"))
    modifiers = [word.lower for word in role.all("amod", "compound")]
    ended = role.lower.startswith("ex-") or not {"ex", "former", "previous"}.isdisjoint(modifiers)
    tense: Tense = "past" if ended else "present"
    kinds = [word for word in modifiers if word in WORDS["role_kinds"]]
    relation = " ".join([*kinds, role.lemma])
    # In "my sister Lena and Tom", Tom is not a sister.
    for name in names.conjuncts() if role.tag == "NNS" else [names]:
        if subject and (name.is_name or name.text[0].isupper()):
            yield Assertion(
                subject=subject, relation=relation, value=full_name(name), tense=tense, ended=ended
            )


def handovers(clause: Clause, referents: Referents) -> Iterator[tuple[str, str, str]]:
    """Who takes over what, and who hands it over: "Priya took over billing from Ben"."""
    verb = clause.verb
    takes = verb.lemma == "take" and verb.has("over")
    gives = verb.lemma == "hand" and verb.has("over", "off")
    thing = _handed_over(verb)
    if thing is None or not (takes or gives or _holds_now(clause, thing)):
        return
    side = "to" if gives else "from"
    prepositions = [word for word in verb.subtree() if word.lower == side and word.first("pobj")]
    what = phrase(thing, referents, without=prepositions)
    who = phrase(clause.subject, referents) if clause.subject else referents.speaker
    objects = (word for preposition in prepositions for word in preposition.all("pobj"))
    other = next((word for word in objects if word.is_name or word.tag == "PRP"), None)
    sides = who, phrase(other, referents) if other else None
    for name, relation in zip(sides[::-1] if gives else sides, ("take over", "hand over"), strict=True):
        if name and what:
            yield name, relation, what


def _handed_over(verb: Word) -> Word | None:
    over = next((word for word in verb.all("prep") if word.lower == "over"), None)
    return verb.first("dobj", "xcomp") or (over.first("pobj", "pcomp") if over else None)


def _holds_now(clause: Clause, thing: Word) -> bool:
    """Whether it is like "Priya owns billing now", and unlike "I own a dog now"."""
    verb = clause.verb
    is_change = verb.has("now") and not verb.has("also", "too", "both") and not clause.mood
    return verb.lemma in ("own", "maintain") and is_change and not thing.has("a", "an") and thing.tag != "NNS"


def favourite(clause: Clause, referents: Referents) -> list[tuple[str, Predicate]]:
    """Turns "blue is my favourite colour" round, so that a later favourite has the same subject."""
    sort = clause.verb.first("attr") if clause.verb.lemma == "be" else None
    if not (sort and clause.subject and sort.first("poss") and sort.has(*WORDS["favourites"])):
        return []
    subject, predicates = phrase(sort, referents), nominal("be", clause.subject, referents)
    return [(subject, predicate.in_mood(clause.mood)) for predicate in predicates] if subject else []


def delivery(clause: Clause, referents: Referents) -> list[tuple[str, Predicate]]:
    """Keeps the version of "it was fixed in 1.4.2" as the speaker's report, when "it" cannot be resolved."""
    verb, subject = clause.verb, clause.subject
    is_unknown = subject is not None and subject.lower in ("it", "this", "that") and not referents.of(subject)
    if not (is_unknown and verb.lower in VERBS["delivered"] and verb.first("auxpass") and not clause.mood):
        return []
    predicates = prepositional(f"report {verb.lower}", verb, referents)
    return [
        (referents.speaker, predicate)
        for predicate in predicates
        if predicate.head and predicate.head.pos != "VERB"
    ]
