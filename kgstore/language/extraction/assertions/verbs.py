"""The predicates of a clause as its grammar has them, for "be" and for every other verb."""

from collections.abc import Iterator

from kgstore.language.extraction.assertions.complements import (
    Predicate,
    adjectival,
    clausal,
    nominal,
    objects_of,
    prepositional,
)
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.frames import Clause, dates_of
from kgstore.language.extraction.assertions.phrases import is_time, listed, phrase
from kgstore.language.extraction.parsing.syntax import Word
from kgstore.language.lexicon import OPINIONS, ROLES, VERBS, WORDS

_TAKING_CLAUSES = VERBS["causing"] | VERBS["factive"] | VERBS["believing"] | VERBS["reporting"]
_MAX_LABEL = 40
"""The most characters that an object may have inside a relation."""


def verbal_predicates(clause: Clause, referents: Referents) -> Iterator[Predicate]:
    """What the subject does, to what, where, with whom and why."""
    verb = clause.verb
    if _is_hollow(verb):
        return
    thing = verb.first("dobj")
    if thing is None or (verb.dep == "relcl" and thing.lower in ("that", "which")):
        thing = _gap(verb) or thing
    if thing is None or (is_time(thing) and verb.lemma not in ("have", "spend", "take")):
        yield from _intransitive(clause.relation, verb, referents)
    else:
        yield from _transitive(clause.relation, verb, thing, referents)
    if verb.lemma in VERBS["concluding"] and (clause.is_about_speaker or verb.lemma in ("decide", "agree")):
        yield from _conclusions(verb, referents)


def bare_event(clause: Clause, referents: Referents) -> Iterator[Predicate]:
    """A verb with nothing after it is its own value: Ana -did-> graduate, Ana -get-> married."""
    verb = clause.verb
    if verb.first("dobj", "ccomp", "xcomp", "acomp", "attr", "oprd"):
        return
    strays = [word for word in verb.all("advmod", "npadvmod", "dep") if word.children and not word.is_date]
    is_main = verb.dep in ("ROOT", "conj", "xcomp", "ccomp") and not verb.has("when") and not strays
    is_dated = is_main and bool(dates_of(clause, referents.sentence))
    auxiliary, _, participle = clause.relation.partition(" ")
    if auxiliary in ("be", "get") and participle.startswith(verb.lower):
        is_whole = is_dated or not verb.first("prep", "agent")
        if is_whole and verb.lemma not in WORDS["light_verbs"] and verb.lower not in WORDS["courtesies"]:
            yield Predicate(auxiliary, participle).in_mood(clause.mood)
    elif verb.lemma not in VERBS["hollow"] | VERBS["hollow_alone"] and (
        is_dated or verb.phrasal in VERBS["life_events"]
    ):
        do = ["did" if clause.tense == "past" else "do"] if set(clause.mood) <= {"not"} else []
        yield Predicate(" ".join([*do, *clause.mood]), verb.phrasal)


def _is_hollow(verb: Word) -> bool:
    """Whether the verb is about the conversation or an impression, and states no fact."""
    if verb.lemma == "agree":  # Unlike "I agree", "we agreed" is a decision.
        return verb.lower != "agreed" or verb.has("with")
    if verb.dep == "relcl" and verb.head and verb.head.lemma in WORDS["vague"] and not verb.first("dobj"):
        return True  # "The thing that I built" has no real object.
    forms = {verb.phrasal, *(f"{verb.lemma} {word.lower}" for word in verb.all("prep"))}
    is_impression = verb.lemma == "look" and verb.first("acomp", "xcomp", "oprd") is not None
    return is_impression or not forms.isdisjoint(VERBS["hollow"])


def _intransitive(relation: str, verb: Word, referents: Referents) -> Iterator[Predicate]:
    activities = [word for word in verb.all("xcomp") if word.tag == "VBG" and not verb.first("acomp")]
    if activities and verb.lemma == "go":
        yield from (Predicate(relation, activity.text) for activity in activities[0].conjuncts())
        for head in (verb, activities[0]):
            yield from prepositional(f"{relation} {activities[0].lower}", head, referents)
        return
    for word in (*verb.all("acomp", "oprd", "attr"), *activities):
        yield from (adjectival if word.pos == "ADJ" else nominal)(relation, word, referents)
    if state := verb.first("acomp", "oprd"):  # "Stay calm at work" must not become "stay at".
        relation = f"{relation} {state.lower}"
    # In "I rely on them for strength", the rest means nothing without what is relied on.
    first = verb.first("prep")
    has_more = first is not None and first.lower in ("on", "into") and len(verb.all("prep")) > 1
    needs_first = has_more and verb.lemma in ("rely", "depend", "count", "go")
    if relation not in VERBS["incomplete"] and not needs_first:
        yield from prepositional(relation, verb, referents)
    elif verb.dep != "relcl":
        after = (word for word in verb.children if word.start > verb.start and word.pos != "ADV")
        if (preposition := next(after, None)) and preposition.dep == "prep":
            yield from objects_of(relation, preposition, referents)


def _transitive(relation: str, verb: Word, thing: Word, referents: Referents) -> Iterator[Predicate]:
    if _is_whole(verb, thing):
        yield from nominal(relation, thing, referents)
    if (label := _label(verb, thing, referents)) and _reads_as_one(verb, thing):
        # With its object in the relation, "I moved my desk to the window" is not a "move to".
        relation = f"{relation} {label}"
        yield from prepositional(relation, verb, referents)
        for word in verb.all("dative", "oprd"):
            if word.pos != "ADP":
                yield from nominal(f"{relation} to" if word.dep == "dative" else relation, word, referents)


def _reads_as_one(verb: Word, thing: Word) -> bool:
    """Whether verb and object make a relation. "Get out word", "teach importance" and "have books" do not."""
    is_partial = thing.lemma in WORDS["abstractions"] | {"importance"} and thing.has("of")
    has_infinitive = any(word.is_infinitive for word in thing.all("relcl", "acl"))
    return not (verb.first("prt") or is_partial or has_infinitive or thing.lemma in ("kind", "sort"))


def _is_whole(verb: Word, thing: Word) -> bool:
    """Whether verb and object make a fact by themselves. "I took the kids" and "I asked Ben" do not."""
    has_destination = any(word.lower in ("to", "into") for word in verb.all("prep"))
    is_placed = verb.phrasal == "put" or (verb.lemma in VERBS["placing"] and has_destination)
    is_asked = verb.lemma in VERBS["asking"] and any(word.is_infinitive for word in verb.all("xcomp"))
    is_caused = verb.first("oprd") or (verb.lemma in _TAKING_CLAUSES and verb.first("ccomp"))
    is_figure = f"{verb.lemma} {thing.lemma}" in VERBS["figures"] or (
        thing.tag == "PRP" and verb.phrasal in WORDS["light_verbs"] - {"see", "know", "use"}
    )
    return not (is_placed or is_asked or is_caused or is_figure)


def _gap(verb: Word) -> Word | None:
    """The object that a relative clause leaves out: the book of "the book I read"."""
    if verb.dep != "relcl" or verb.head is None or is_time(verb.head):
        return None
    subject = verb.first("nsubj")
    is_complete = verb.first("xcomp", "ccomp", "acomp", "neg") or verb.has("where", "when", "why")
    is_stranded = any(not word.children for word in verb.all("prep"))
    if verb.lemma in VERBS["liking"] and not verb.head.first("compound", "amod") and not verb.head.is_name:
        return None  # "A film I enjoy" does not say which.
    return verb.head if subject and subject.is_speaker and not is_complete and not is_stranded else None


def _label(verb: Word, thing: Word, referents: Referents) -> str | None:
    """The form that an object takes inside a relation: the "road trip" of "take road trip to"."""
    thing = next(listed(thing))
    if thing.is_name or (thing.lower in ("it", "this") and referents.of(thing)):
        name = phrase(thing, referents, without=thing.all("prep", "poss", "acl", "relcl"))
        return name.rpartition("'s ")[2].lower() if name and len(name) <= _MAX_LABEL else None
    if thing.lower in ("it", "this", "that", "these", "something", "one"):
        return "something" if verb.phrasal in VERBS["making"] else None
    if thing.pos not in ("NOUN", "PROPN") or thing.has("no") or thing.lemma in ("one", "lot", "thing"):
        return None
    is_vague = is_time(thing) or thing.lemma in WORDS["vague"]
    parts = thing.all("amod", "compound") if is_vague else thing.all("compound")
    parts += [number for number in thing.all("nummod") if number.text[0].isdigit()]
    words = sorted((word for part in parts for word in part.subtree()), key=lambda word: word.start)
    label = " ".join(word.lower for word in (*words, thing) if word.lower not in WORDS["intensifiers"])
    return label if len(label) <= _MAX_LABEL else None


def _conclusions(verb: Word, referents: Referents) -> Iterator[Predicate]:
    """The whole clause is the value in "I realized that sleep matters"."""
    for thought in verb.all("ccomp"):
        subject = thought.first("nsubj", "nsubjpass", "csubj")
        is_general = subject is not None and subject.pos != "PRON" and not subject.text.istitle()
        if thought.start > verb.start and (is_general or verb.lemma in ("decide", "agree")):
            yield from clausal(verb.phrasal, thought, referents)


def copular_predicates(clause: Clause, referents: Referents) -> Iterator[Predicate]:
    """What the subject is, is like, or where it is."""
    verb = clause.verb
    complements = [word for first in verb.all("attr", "acomp") for word in first.conjuncts()]
    if not complements:
        yield from _circumstances(clause, referents)
    for word in complements:
        if word.pos in ("ADJ", "VERB"):
            yield from adjectival("be", word, referents)
            if len(complements) == 1 and not word.first("prep") and word.lower not in OPINIONS:
                yield from prepositional(f"be {word.lower}", verb, referents)
        elif word.pos != "PRON" and not verb.has("we"):  # "We are a team" is not true of one speaker.
            yield from _identity(word, verb, referents)


def _circumstances(clause: Clause, referents: Referents) -> Iterator[Predicate]:
    verb = clause.verb
    if verb.has("there", "here") and verb.has("for"):
        return
    for state in ("down", "out"):  # "The server is down", "the release is out".
        if verb.has(state) and not clause.is_about_speaker and not verb.first("prep"):
            yield Predicate("be", state)
            return
    is_visit = verb.lower == "been" and verb.has("to")
    following = [word for word in verb.all("prep") if word.start > verb.start]
    for preposition in following[:1]:  # Later ones belong to the first: "on the hunt for a flat".
        yield from objects_of("go" if is_visit else verb.phrasal, preposition, referents)
    for word in verb.all("xcomp"):
        if not clause.is_about_speaker:
            yield from nominal("be to" if word.is_infinitive else "be", word, referents)


def _identity(noun: Word, verb: Word, referents: Referents) -> Iterator[Predicate]:
    """A job and its employer are two facts: "a nurse at Mercy"."""
    has_gerund = any(word.tag == "VBG" for word in noun.all("acl"))
    if noun.tag == "NN" and not noun.first("det", "poss") and has_gerund:
        return  # A verb in two words, misread: "we were people watching".
    is_person = any(who.pos in ("PRON", "PROPN") or who.lemma in ROLES for who in verb.all("nsubj"))
    employers = _employers(noun, verb) if is_person and _is_occupation(noun) else []
    if value := phrase(next(listed(noun)), referents, without=employers):
        yield Predicate("not be" if noun.has("no", "neither") or noun.follows_nor else "be", value, noun)
    for preposition in employers:
        yield from objects_of("work", preposition, referents)


def _is_occupation(noun: Word) -> bool:
    is_agent = noun.lemma.endswith(("er", "or", "ist", "ian")) and noun.lemma not in WORDS["not_occupations"]
    return is_agent or noun.lemma in WORDS["occupations"]


def _employers(job: Word, verb: Word) -> list[Word]:
    return [
        preposition
        for preposition in (*job.all("prep"), *verb.all("prep"))
        if (place := preposition.first("pobj"))
        and (preposition.lower == "at" or (preposition.lower == "for" and place.is_name))
    ]
