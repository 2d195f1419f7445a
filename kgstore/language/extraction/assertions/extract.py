"""Joins the subjects, relations, values and times of a sentence."""

from collections.abc import Iterator
from datetime import date

from kgstore.language.extraction.assertions import filters
from kgstore.language.extraction.assertions.clauses import clauses
from kgstore.language.extraction.assertions.complements import Edge, nominal, prepositional
from kgstore.language.extraction.assertions.constructions import apposed_roles, handovers, stated_roles
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.frames import Clause, dates_of, timing
from kgstore.language.extraction.assertions.phrases import listed, phrase
from kgstore.language.extraction.assertions.speaker import possessions, speakers_edges
from kgstore.language.extraction.assertions.verbs import copular_edges, verbal_edges
from kgstore.language.lexicon import VERBS, WORDS
from kgstore.language.terms import terms
from kgstore.model import Assertion


def assertions(referents: Referents, today: date | None) -> list[Assertion]:
    """What the sentence of `referents` asserts, if it was said on `today`."""
    found = list(apposed_roles(referents))
    for clause in clauses(referents.sentence):
        if _is_english(clause) and not filters.is_encouragement(clause):
            found += _of_clause(clause, referents, today)
    said = {term for one in found for term in terms(f"{one.subject} {one.relation} {one.value}")}
    for edge in possessions(referents):
        if not said.issuperset(terms(edge.value)):
            found.append(Assertion(subject=referents.speaker, relation=edge.relation, value=edge.value))
    return found


def _is_english(clause: Clause) -> bool:
    """The parser finds a verb in any language. Jargon such as "rebase" is in no dictionary."""
    verb = clause.verb
    is_jargon = verb.text.isalpha() and (clause.is_about_speaker or verb.lower.endswith("ed"))
    return verb.is_known_verb or is_jargon


def _of_clause(clause: Clause, referents: Referents, today: date | None) -> Iterator[Assertion]:
    roles = list(stated_roles(clause, referents))
    yield from roles
    if roles and clause.verb.lemma not in VERBS["acquiring"] - {"have"}:
        return
    tense, when = timing(clause, referents.sentence, today)
    changed = [
        Assertion(subject=who, relation=" ".join([*clause.mood, how]), value=what, tense=tense, when=when)
        for who, how, what in handovers(clause, referents)
    ]
    if changed and clause.verb.lemma in ("take", "hand"):
        yield from changed
        return
    # Who owns a thing "now" has taken it over.
    yield from (each.model_copy(update={"tense": "past"}) for each in changed)
    for subject, (relation, value, _) in _subjects_and_edges(clause, referents):
        if subject != value:
            yield Assertion(
                subject=subject, relation=relation, value=value, tense=tense, when=when, ended=clause.ended
            )


def _subjects_and_edges(clause: Clause, referents: Referents) -> list[tuple[str, Edge]]:
    people = set(filter(None, (referents.speaker, referents.addressee)))
    is_dated = bool(dates_of(clause, referents.sentence))
    return [
        (subject, edge)
        for subject, edge in _worded(clause, referents)
        if not filters.is_misparsed(subject, edge, clause, referents.sentence)
        and filters.says_something(subject, edge, clause, people, is_dated=is_dated)
    ]


def _worded(clause: Clause, referents: Referents) -> list[tuple[str, Edge]]:
    if of_speaker := [(referents.speaker, edge) for edge in speakers_edges(clause, referents)]:
        return of_speaker
    if filters.is_platitude(clause) or filters.is_compliment(clause):
        return []
    if told := _favourite(clause, referents) or _report_of_delivery(clause, referents):
        return told
    plain = (copular_edges if clause.verb.lemma == "be" else verbal_edges)(clause, referents)
    edges = [_in_mood(clause, edge) for edge in plain] or list(_bare_event(clause, referents))
    return [
        (subject, edge)
        for subject in _subjects(clause, referents)
        for edge in edges
        if not filters.is_courtesy(edge, clause, referents)
        and not filters.is_figure_of_speech(edge, clause, referents)
    ]


def _favourite(clause: Clause, referents: Referents) -> list[tuple[str, Edge]]:
    """Turns "blue is my favourite colour" round, so that a later favourite has the same subject."""
    sort = clause.verb.first("attr") if clause.verb.lemma == "be" else None
    if not (sort and clause.subject and sort.first("poss") and sort.has(*WORDS["favourites"])):
        return []
    subject = phrase(sort, referents)
    return [(subject, _in_mood(clause, edge)) for edge in nominal("be", clause.subject, referents) if subject]


def _report_of_delivery(clause: Clause, referents: Referents) -> list[tuple[str, Edge]]:
    """The version in "it was fixed in 1.4.2" is worth keeping, even where nothing tells what was."""
    verb, subject = clause.verb, clause.subject
    is_unknown = subject is not None and subject.lower in ("it", "this", "that") and not referents.of(subject)
    if not (is_unknown and verb.lower in VERBS["delivered"] and verb.first("auxpass") and not clause.mood):
        return []
    edges = prepositional(f"report {verb.lower}", verb, referents)
    return [(referents.speaker, edge) for edge in edges if edge.head and edge.head.pos != "VERB"]


def _subjects(clause: Clause, referents: Referents) -> Iterator[str]:
    if clause.subject is None:
        yield referents.speaker
    elif not (
        clause.subject.lemma in ("none", "neither") or clause.subject.has("no", "neither", "or", "nor")
    ):
        for word in listed(clause.subject):
            if word.pos not in ("ADJ", "NUM", "DET") and (subject := phrase(word, referents, [clause.verb])):
                yield subject


def _in_mood(clause: Clause, edge: Edge) -> Edge:
    return edge._replace(relation=" ".join([*clause.mood, edge.relation]).replace("not not ", "not "))


def _bare_event(clause: Clause, referents: Referents) -> Iterator[Edge]:
    """A verb with nothing after it is its own value: Ana -did-> graduate, Ana -get-> married."""
    verb = clause.verb
    if verb.first("dobj", "ccomp", "xcomp", "acomp", "attr", "oprd"):
        return
    strays = [word for word in verb.all("advmod", "npadvmod", "dep") if word.children and not word.is_date]
    is_main = verb.dep in ("ROOT", "conj", "xcomp", "ccomp") and not verb.has("when") and not strays
    is_dated = is_main and bool(dates_of(clause, referents.sentence))
    auxiliary, _, participle = clause.predicate.partition(" ")
    if auxiliary in ("be", "get") and participle.startswith(verb.lower):
        is_whole = is_dated or not verb.first("prep", "agent")
        if is_whole and verb.lemma not in WORDS["light_verbs"] and verb.lower not in WORDS["courtesies"]:
            yield _in_mood(clause, Edge(auxiliary, participle))
    elif verb.lemma not in VERBS["hollow"] | VERBS["hollow_alone"] and (
        is_dated or verb.phrasal in VERBS["life_events"]
    ):
        do = ["did" if clause.tense == "past" else "do"] if set(clause.mood) <= {"not"} else []
        yield Edge(" ".join([*do, *clause.mood]), verb.phrasal)
