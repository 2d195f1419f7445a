"""Builds a sentence's assertions: for each clause, its subjects, its predicates and its time.

`clauses` finds the clauses, and `frames` their mood, tense and date. `verbs`, `speaker` and `constructions`
propose predicates, with text from `phrases` and pronouns resolved by `coreference`. `filters` drops those
that are misparsed, and `usefulness` scores the rest.
"""

from collections.abc import Iterator
from datetime import date

from kgstore.language.extraction.assertions import constructions, filters
from kgstore.language.extraction.assertions.clauses import clauses
from kgstore.language.extraction.assertions.complements import Predicate
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.features import Candidate, candidate
from kgstore.language.extraction.assertions.frames import Clause, timing
from kgstore.language.extraction.assertions.phrases import listed, phrase
from kgstore.language.extraction.assertions.speaker import possessions, speaker_predicates
from kgstore.language.extraction.assertions.verbs import bare_event, copular_predicates, verbal_predicates
from kgstore.language.lexicon import VERBS
from kgstore.language.terms import terms
from kgstore.model import Assertion


def find_candidates(referents: Referents, today: date | None) -> list[Candidate]:
    """What the sentence of `referents` may assert, if it was said on `today`."""
    found = [candidate(role, "role", referents) for role in constructions.apposed_roles(referents)]
    for clause in clauses(referents.sentence):
        if _is_english(clause) and not filters.is_encouragement(clause):
            found += _of_clause(clause, referents, today)
    # A possession is only added if it says something new.
    texts = (f"{assertion.subject} {assertion.relation} {assertion.value}" for assertion, _ in found)
    covered = {term for text in texts for term in terms(text)}
    for value in possessions(referents):
        if not covered.issuperset(terms(value)):
            owned = Assertion(subject=referents.speaker, relation="have", value=value)
            found.append(candidate(owned, "possession", referents))
    return found


def _is_english(clause: Clause) -> bool:
    """The parser finds a verb in any language. Jargon such as "rebase" is in no dictionary."""
    verb = clause.verb
    is_jargon = verb.text.isalpha() and (clause.is_about_speaker or verb.lower.endswith("ed"))
    return verb.is_known_verb or is_jargon


def _of_clause(clause: Clause, referents: Referents, today: date | None) -> Iterator[Candidate]:
    roles = list(constructions.stated_roles(clause, referents))
    yield from (candidate(role, "role", referents) for role in roles)
    if roles and clause.verb.lemma not in VERBS["acquiring"] - {"have"}:
        return
    tense, when = timing(clause, referents.sentence, today)
    changed = [
        Assertion(subject=who, relation=" ".join([*clause.mood, how]), value=what, tense=tense, when=when)
        for who, how, what in constructions.handovers(clause, referents)
    ]
    if changed and clause.verb.lemma in ("take", "hand"):
        yield from (candidate(handover, "handover", referents) for handover in changed)
        return
    # Whoever owns a thing "now" took it over in the past.
    for handover in changed:
        yield candidate(handover.model_copy(update={"tense": "past"}), "handover", referents)
    for subject, predicate in _predicates(clause, referents):
        relation, value, head = predicate
        if subject != value and not filters.is_misparsed(subject, predicate, clause, referents.sentence):
            assertion = Assertion(
                subject=subject, relation=relation, value=value, tense=tense, when=when, ended=clause.ended
            )
            yield candidate(assertion, "clause", referents, clause, head)


def _predicates(clause: Clause, referents: Referents) -> list[tuple[str, Predicate]]:
    """The subjects and predicates of a clause, from the first rule that gives any."""
    if of_speaker := [(referents.speaker, predicate) for predicate in speaker_predicates(clause, referents)]:
        return of_speaker
    if special := constructions.favourite(clause, referents) or constructions.delivery(clause, referents):
        return special
    literal = (copular_predicates if clause.verb.lemma == "be" else verbal_predicates)(clause, referents)
    predicates = [plain.in_mood(clause.mood) for plain in literal] or list(bare_event(clause, referents))
    return [(subject, predicate) for subject in _subjects(clause, referents) for predicate in predicates]


def _subjects(clause: Clause, referents: Referents) -> Iterator[str]:
    head = clause.subject
    if head is None:
        yield referents.speaker
    elif head.lemma not in ("none", "neither") and not head.has("no", "neither", "or", "nor"):
        for word in listed(head):
            if word.pos not in ("ADJ", "NUM", "DET") and (subject := phrase(word, referents, [clause.verb])):
                yield subject
