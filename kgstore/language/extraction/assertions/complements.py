"""The predicates that a noun, an adjective, a preposition or a clause gives, whatever verb it follows."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.language.extraction.assertions.coreference import Referents, full_name, name_of
from kgstore.language.extraction.assertions.phrases import listed, phrase
from kgstore.language.extraction.parsing.syntax import Word
from kgstore.language.lexicon import OPINIONS, ROLES, VERBS, WORDS


class Predicate(NamedTuple):
    """An assertion without its subject."""

    relation: str
    value: str
    head: Word | None = None
    """The head word of the value."""

    def in_mood(self, mood: tuple[str, ...]) -> "Predicate":
        return self._replace(relation=" ".join([*mood, self.relation]).replace("not not ", "not "))


def nominal(relation: str, head: Word, referents: Referents) -> Iterator[Predicate]:
    """A predicate for each thing that `head` lists or names."""
    has_unknown_owner = any(owner.pos == "PRON" and not referents.of(owner) for owner in head.all("poss"))
    if has_unknown_owner and head.first("conj"):
        return  # In "his skill and speed", the speed is that unknown person's too.
    if head.dep == "pobj" and head.has("no") and head.head and head.head.lower in ("to", "with", "at", "in"):
        return  # "To no avail" does not deny its verb.
    denies_all = head.has("neither", "nor") or (head.has("no") and head.has("or"))
    for word in listed(head):
        if word.dep == "conj" and word.pos in ("ADJ", "ADV", "INTJ") and word.lower in OPINIONS:
            continue  # An aside, misread as an item of a list.
        if value := phrase(word, referents):
            yield Predicate(f"not {relation}" if denies_all or word.has("no") else relation, value, word)
            if (name := name_of(word)) and name.is_name and (word.lemma in ROLES or name.dep != "appos"):
                yield Predicate(relation, full_name(name), name)
        for example in _examples(word):
            if example.pos != "PRON":
                yield from nominal(relation, example, referents)


def _examples(noun: Word) -> Iterator[Word]:
    """The chess of "games like chess", and the Dune of "a classic, Dune"."""
    for preposition in noun.all("prep"):
        if preposition.lower in ("like", "including") or preposition.has("such"):
            yield from preposition.all("pobj")
    if noun.lemma not in ROLES and not noun.is_name:
        yield from (word for word in noun.all("appos") if word.is_name or word.first("conj"))


def adjectival(relation: str, adjective: Word, referents: Referents) -> Iterator[Predicate]:
    """The nuts of "allergic to nuts". An adjective with no complement is itself the value."""
    if adjective.first("prep", "agent"):
        is_praise = any(word.has("you") for word in adjective.all("prep"))  # "Proud of you for trying."
        if not is_praise and adjective.lower not in ("glad", "sure", "sorry"):
            yield from prepositional(f"{relation} {adjective.lower}", adjective, referents)
    elif adjective.lower == "old" and (unit := adjective.first("npadvmod")):
        yield Predicate(relation, " ".join(word.text for word in (*unit.all("nummod"), unit, adjective)))
    elif adjective.lower not in WORDS["courtesies"] and not adjective.first("xcomp", "ccomp"):
        value = phrase(adjective, referents)
        if value:
            yield Predicate(relation, value, adjective)


def prepositional(relation: str, head: Word, referents: Referents) -> Iterator[Predicate]:
    """A predicate for each prepositional phrase of `head`, and for its purpose."""
    for preposition in head.all("prep", "agent", "dative"):
        # A phrase that opens the sentence mostly just sets the scene: "In that case, we use Redis."
        if preposition.start > head.start or any(word.is_name for word in preposition.all("pobj")):
            yield from objects_of(relation, preposition, referents)
    if not head.is_verb or head.lemma == "be":
        return
    for cause in head.all("advcl"):
        if cause.has("because", "'cause") and cause.start > head.start:
            yield from clausal(f"{relation} because", cause, referents)
    for goal in head.all("advcl", "xcomp"):
        if goal.is_infinitive and goal.start > head.start and not (goal.first("nsubj") or head.first("neg")):
            is_asked = head.lemma in VERBS["asking"] or (goal.dep == "xcomp" and head.first("auxpass"))
            # A bare "to" would make "I moved to be near Mum" look like a move to somewhere.
            yield from nominal(f"{relation} {'to' if is_asked else 'in order to'}", goal, referents)


def clausal(relation: str, verb: Word, referents: Referents) -> Iterator[Predicate]:
    """A clause as a value, but only if none of it is left out, which would change its meaning."""
    value = phrase(verb, referents)
    if not (value and verb.first("nsubj", "nsubjpass")):
        return
    own = set(verb.subtree()).difference(verb.under("conj", "advcl", "parataxis"))
    needed = (word for word in own if word.pos in ("NOUN", "PROPN", "VERB", "NUM"))
    if all(word.text in value or word.is_date for word in needed):
        yield Predicate(relation, value, verb)


def objects_of(relation: str, first: Word, referents: Referents) -> Iterator[Predicate]:
    """The predicates of a preposition and its conjuncts: "at the beach and in the hills"."""
    for preposition in first.conjuncts():
        is_preposition = preposition.pos in ("ADP", "SCONJ") or preposition.lower == "due"
        if not is_preposition or preposition.lower in WORDS["idle_prepositions"]:
            continue
        link = "because of" if preposition.lower in ("because", "due") else preposition.lower
        longer = f"{relation} {link}"
        for inner in preposition.all("prep"):
            yield from objects_of(longer, inner, referents)
        for word in preposition.all("pobj", "pcomp"):
            if word.pos not in ("ADP", "ADV") and not word.first("nsubj"):
                yield from nominal(longer, word, referents)
            elif preposition.lower == "due":
                for cause in word.all("pobj"):
                    yield from nominal(longer, cause, referents)
