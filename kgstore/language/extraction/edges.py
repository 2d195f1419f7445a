"""The edges that a noun, an adjective or a preposition gives, whatever verb it follows."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.language.extraction.lexicon import OPINIONS, ROLES, VERBS, WORDS
from kgstore.language.extraction.phrases import listed, phrase
from kgstore.language.extraction.referents import Referents, full_name, name_of
from kgstore.language.extraction.syntax import Word


class Edge(NamedTuple):
    """A relation, without the mood of its clause, and a value."""

    relation: str
    value: str


def nominal(relation: str, head: Word, referents: Referents) -> Iterator[Edge]:
    """An edge to each thing that `head` lists or names."""
    if any(owner.pos == "PRON" and not referents.of(owner) for owner in head.all("poss")) and head.first(
        "conj"
    ):
        return  # "His skill and speed" are both his.
    for word in listed(head):
        if word.dep == "conj" and word.pos in ("ADJ", "ADV", "INTJ") and word.lower in OPINIONS:
            continue  # An aside, misread as one of a list.
        if value := phrase(word, referents):
            yield Edge(f"not {relation}" if word.has("no") else relation, value)
            if (name := name_of(word)) and name.is_name and (word.lemma in ROLES or name.dep != "appos"):
                yield Edge(relation, full_name(name))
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


def adjectival(relation: str, adjective: Word, referents: Referents) -> Iterator[Edge]:
    """The nuts of "allergic to nuts". An adjective with no complement is itself the value."""
    if adjective.first("prep", "agent"):
        is_praise = any(word.has("you") for word in adjective.all("prep"))  # "Proud of you for trying."
        if not is_praise and adjective.lower not in ("glad", "sure", "sorry"):
            yield from prepositional(f"{relation} {adjective.lower}", adjective, referents)
    elif adjective.lower == "old" and (unit := adjective.first("npadvmod")):
        yield Edge(relation, " ".join(word.text for word in (*unit.all("nummod"), unit, adjective)))
    elif adjective.lower not in WORDS["courtesies"] and not adjective.first("xcomp", "ccomp"):
        value = phrase(adjective, referents)
        if value:
            yield Edge(relation, value)


def prepositional(relation: str, head: Word, referents: Referents) -> Iterator[Edge]:
    """An edge for each prepositional phrase of `head`, and for its purpose."""
    for preposition in head.all("prep", "agent", "dative"):
        yield from objects_of(relation, preposition, referents)
    if not head.is_verb or head.lemma == "be":
        return
    for goal in head.all("advcl", "xcomp"):
        if goal.is_infinitive and goal.start > head.start and not goal.first("nsubj"):
            is_asked = head.lemma in VERBS["asking"] or (goal.dep == "xcomp" and head.first("auxpass"))
            # A bare "to" would make "I moved to be near Mum" look like a move to somewhere.
            yield from nominal(f"{relation} {'to' if is_asked else 'in order to'}", goal, referents)


def objects_of(relation: str, first: Word, referents: Referents) -> Iterator[Edge]:
    """The edges of a preposition and of those coordinated with it: "at the beach and in the hills"."""
    for preposition in first.conjuncts():
        if preposition.pos not in ("ADP", "SCONJ") or preposition.lower in WORDS["idle_prepositions"]:
            continue
        longer = f"{relation} {'because of' if preposition.lower == 'because' else preposition.lower}"
        for inner in preposition.all("prep"):
            yield from objects_of(longer, inner, referents)
        for word in preposition.all("pobj", "pcomp"):
            if word.pos not in ("ADP", "ADV") and not word.first("nsubj"):
                yield from nominal(longer, word, referents)
