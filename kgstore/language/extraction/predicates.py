"""The relations and values of one clause."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.language.extraction.clauses import Clause, predicate
from kgstore.language.extraction.lexicon import OPINIONS, ROLES, VERBS, WORDS
from kgstore.language.extraction.phrases import is_speaker, is_time, listed, phrase
from kgstore.language.extraction.referents import Referents, full_name, name_of
from kgstore.language.extraction.syntax import Word


_MAX_LABEL = 40


class Edge(NamedTuple):
    """A relation, without the mood of its clause, and a value."""

    relation: str
    value: str


def edges(clause: Clause, referents: Referents) -> list[Edge]:
    """What `clause` says of its subject."""
    verb = clause.verb
    if verb.lemma == "be":
        return list(_copular(verb, referents))
    if _is_hollow(verb):
        return []
    relation = "have" if verb.lower == "got" and clause.tense == "present" else predicate(verb)
    # "Start working at", and not "start work at".
    follows_verb = verb.tag == "VBG" and bool(clause.mood) and clause.mood[-1] in VERBS["aspectual"]
    found = list(
        _verbal(verb, relation.replace(verb.lemma, verb.lower, 1) if follows_verb else relation, referents)
    )
    if verb.lemma in VERBS["concluding"] and clause.is_about_speaker:
        found += _conclusions(verb, referents)
    if relation != verb.phrasal and not found and not verb.first("xcomp", "ccomp", "prep", "agent", "oprd"):
        auxiliary, _, participle = relation.partition(" ")
        if participle and verb.lower not in WORDS["courtesies"]:
            found.append(Edge(auxiliary, participle))
    return found


def _is_hollow(verb: Word) -> bool:
    forms = {verb.phrasal, *(f"{verb.lemma} {word.lower}" for word in verb.all("prep"))}
    is_impression = verb.lemma == "look" and verb.first("acomp") is not None
    return is_impression or not forms.isdisjoint(VERBS["hollow"])


def values(relation: str, head: Word, referents: Referents) -> Iterator[Edge]:
    for word in listed(head):
        if value := phrase(word, referents):
            yield Edge(f"not {relation}" if word.has("no") else relation, value)
            if word.lemma in ROLES and (name := name_of(word)) and name.is_name:
                yield Edge(relation, full_name(name))
        yield from _examples(relation, word, referents)


def _examples(relation: str, noun: Word, referents: Referents) -> Iterator[Edge]:
    """ "I play games like chess" and "I read a classic, Dune" name more values."""
    examples = [
        one
        for word in noun.all("prep")
        if word.lower in ("like", "including") or word.has("such")
        for one in word.all("pobj")
    ]
    named = [
        word
        for word in noun.all("appos")
        if noun.lemma not in ROLES and not noun.is_name and (word.is_name or word.first("conj"))
    ]
    for word in (*examples, *named):
        if word.pos != "PRON":
            yield from values(relation, word, referents)


def _verbal(verb: Word, relation: str, referents: Referents) -> Iterator[Edge]:
    thing = verb.first("dobj") or _gap(verb)
    activity = next((word for word in verb.all("xcomp") if word.tag == "VBG"), None)
    if activity and verb.lemma == "go":
        yield Edge(relation, activity.text)
        for one in (verb, activity):
            yield from prepositional(one, f"{relation} {activity.lower}", referents)
        return
    if thing is None or (is_time(thing) and verb.lemma not in ("have", "spend", "take")):
        for word in [*verb.all("acomp", "oprd", "attr"), *([activity] if activity else [])]:
            is_adjective = word.pos == "ADJ"
            yield from (
                _adjectival(relation, word, referents) if is_adjective else values(relation, word, referents)
            )
        yield from prepositional(verb, relation, referents)
        return
    is_placed = verb.lemma in VERBS["placing"] and verb.has("to", "into", "onto") and not verb.is_infinitive
    if (
        not is_placed
        and not verb.first("oprd")
        and not (verb.first("ccomp") and verb.lemma in VERBS["causing"])
        and not _is_caused(thing, verb)
    ):
        yield from values(relation, thing, referents)
    if label := _label(thing, referents):
        relation = f"{relation} {label}"
        yield from prepositional(verb, relation, referents)
        for word in verb.all("dative"):
            if word.pos != "ADP":
                yield from values(f"{relation} to", word, referents)
        for word in verb.all("oprd"):
            yield from values(relation, word, referents)


def _is_caused(thing: Word, verb: Word) -> bool:
    """Whether the object only begins what the verb says: "keeps me at peace", "asked Ben to help"."""
    is_light = verb.lemma in WORDS["light_verbs"] - {"see", "know"} and thing.tag == "PRP"
    return is_light or any(word.is_infinitive for word in verb.all("xcomp")) and verb.lemma in VERBS["asking"]


def _gap(verb: Word) -> Word | None:
    """The object that a relative clause leaves out: the book of "the book I read"."""
    if verb.dep != "relcl" or verb.head is None or verb.head.lemma in WORDS["vague"] | WORDS["times"]:
        return None
    subject = verb.first("nsubj")
    is_complete = verb.first("xcomp", "ccomp", "acomp") or verb.has("where", "when", "why")
    is_stranded = any(not word.children for word in verb.all("prep"))
    return verb.head if subject and is_speaker(subject) and not is_complete and not is_stranded else None


def _label(thing: Word, referents: Referents) -> str | None:
    """An object as it goes into a relation: the "road trip" of "take road trip to"."""
    thing = next(listed(thing))
    if thing.lower in ("it", "this", "that", "these", "something", "one") and thing.head:
        return "something" if thing.head.lemma in VERBS["making"] and not thing.head.first("prt") else None
    if thing.pos not in ("NOUN", "PROPN") or thing.has("no") or thing.lemma in ("one", "lot", "thing"):
        return None
    is_vague = is_time(thing) or thing.lemma in WORDS["vague"]
    parts = thing.all("amod", "compound") if is_vague else thing.all("compound")
    label = " ".join(word.lower for word in (*parts, thing))
    return label if len(label) <= _MAX_LABEL else None


def prepositional(head: Word, relation: str, referents: Referents) -> Iterator[Edge]:
    """An edge for each prepositional phrase of `head`, and for its purpose."""
    for first in head.all("prep", "agent", "dative"):
        for preposition in first.conjuncts():
            yield from _objects(preposition, relation, referents)
    for purpose in head.all("advcl", "xcomp"):
        if purpose.is_infinitive and purpose.start > head.start and not purpose.first("nsubj"):
            is_asked = head.lemma in VERBS["asking"] or (purpose.dep == "xcomp" and head.first("auxpass"))
            if head.is_verb and head.lemma != "be":
                yield from values(
                    f"{relation} to" if is_asked else f"{relation} in order to", purpose, referents
                )


def _objects(preposition: Word, relation: str, referents: Referents) -> Iterator[Edge]:
    if preposition.pos not in ("ADP", "SCONJ") or preposition.lower in WORDS["idle_prepositions"]:
        return
    relation = f"{relation} {'because of' if preposition.lower == 'because' else preposition.lower}"
    for inner in preposition.all("prep"):
        yield from _objects(inner, relation, referents)
    for word in preposition.all("pobj", "pcomp"):
        if word.pos != "ADP" and not word.first("nsubj"):
            yield from values(relation, word, referents)


def _copular(verb: Word, referents: Referents) -> Iterator[Edge]:
    complements = [word for first in verb.all("attr", "acomp") for word in first.conjuncts()]
    for word in complements:
        if word.pos in ("ADJ", "VERB"):
            yield from _adjectival("be", word, referents)
            if len(complements) == 1 and not word.first("prep") and word.lower not in OPINIONS:
                yield from prepositional(verb, f"be {word.lower}", referents)
        elif _is_occupation(word) and (employers := _employers(word, verb)):
            if job := phrase(word, referents, without=employers):
                yield Edge("be", job)
            for at in employers:
                yield from _objects(at, "work", referents)
        elif word.pos != "PRON":
            named = (
                Edge(f"not be" if one.has("no") else "be", value)
                for one in list(listed(word))[:1]
                if (value := phrase(one, referents))
            )
            yield from named
    if not complements:
        yield from prepositional(
            verb, "be" if verb.lower != "been" or not verb.has("to") else "go", referents
        )
        for word in verb.all("xcomp"):
            yield from values("be to" if word.is_infinitive else "be", word, referents)


def _adjectival(relation: str, adjective: Word, referents: Referents) -> Iterator[Edge]:
    """ "Allergic to nuts" gives nuts. An adjective with no complement is itself the value."""
    if adjective.first("prep", "agent"):
        if adjective.lower not in ("glad", "sure", "sorry"):
            yield from prepositional(adjective, f"{relation} {adjective.lower}", referents)
    elif age := next((word for word in adjective.all("npadvmod") if adjective.lower == "old"), None):
        yield Edge(relation, " ".join(word.text for word in (*age.all("nummod"), age, adjective)))
    elif adjective.lower not in WORDS["courtesies"] and not adjective.first("xcomp", "ccomp"):
        if value := phrase(adjective, referents):
            yield Edge(relation, value)


def _is_occupation(noun: Word) -> bool:
    is_agent = noun.lemma.endswith(("er", "or", "ist", "ian")) and noun.lemma not in WORDS["not_occupations"]
    return is_agent or noun.lemma in WORDS["occupations"]


def _employers(job: Word, verb: Word) -> list[Word]:
    """The "at Mercy" of "a nurse at Mercy"."""
    return [
        word
        for word in (*job.all("prep"), *verb.all("prep"))
        if (place := word.first("pobj")) and (word.lower == "at" or (word.lower == "for" and place.is_name))
    ]


def _conclusions(verb: Word, referents: Referents) -> Iterator[Edge]:
    """ "I realized that sleep matters" keeps its clause whole."""
    for thought in verb.all("ccomp"):
        subject = thought.first("nsubj", "nsubjpass", "csubj")
        if subject and subject.pos != "PRON" and not subject.text.istitle() and thought.start > verb.start:
            yield from values(verb.phrasal, thought, referents)
