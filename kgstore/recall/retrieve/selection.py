"""Selects, from the assertions that a walk found, those that answer the question. It reads no database."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import regex

from kgstore.graph.edges import Support
from kgstore.inference.embedder import Vector
from kgstore.language.ranges import Range
from kgstore.language.terms import stem, stems, words
from kgstore.recall.matching import (
    agreement,
    has_everyone,
    has_other_verb,
    has_whole,
    is_hedged,
    is_negated,
    is_of_another,
    relation_stems,
    suits,
    wanted_end,
)
from kgstore.recall.question import TELLING, Question
from kgstore.recall.retrieve.walk import AssertionMatch
from kgstore.recall.timeline.claims import Past, is_history

_NAMING = frozenset(stems("name called"))
_LIGHT = frozenset(stems("go"))
"""Light verbs: "go camping" means "camp"."""
_SIMILARITY_MARGIN = 0.2
_NEVER = datetime.max.replace(tzinfo=UTC)


def answering(
    question: Question, matches: Sequence[AssertionMatch], min_cover: float, embed: Callable[[str], Vector]
) -> list[AssertionMatch]:
    """The best of `matches`. A match that lacks a keyword needs a cover above `min_cover`."""
    graded = [(grade, match) for match in matches if (grade := _grade(question, match, min_cover))]
    best = max((grade for grade, _ in graded), default=None)
    chosen = [match for grade, match in graded if grade == best]
    return _first_or_last(
        question, _of_the_answer_type(question, _before_the_one_named(question, chosen), embed)
    )


def of_the_time_asked(
    question: Question, matches: Sequence[AssertionMatch], past: Past, held: Set[str]
) -> list[AssertionMatch]:
    """The matches that hold now, or that held at the time that the question asks about.

    `matches` has the current ones first. `held` has the keys of the edges that held at some time in the
    question's range, if it names one.
    """
    now = [match for match in matches if not is_history(match.edge, past)]
    former = list(matches[len(now) :])
    is_single_valued = bool(matches) and matches[0].implies is not None
    if question.period and is_single_valued:
        return [
            match
            for match in former
            if match.edge.key in held
            or "before" in question.asked_words
            or any(
                support.when and question.is_timely(support.when, support.at)
                for support in match.edge.supports
            )
        ] + now
    if question.tense == "former" and (former or is_single_valued):
        return former
    return now if question.tense == "present" else list(matches)


def through_role(question: Question, matches: Sequence[AssertionMatch]) -> tuple[AssertionMatch, str] | None:
    """Rewrites a question about "Ana's sister" to be about Lena, if she is the only sister known."""
    rewritten: dict[str, AssertionMatch] = {}
    for match in matches:
        role, name = match.edge.relation, match.edge.value
        asks_more = set(question.keywords) - question.compounds - _NAMING > set(stems(role))
        if asks_more and name[0].isupper() and "'s " not in name and not is_of_another(question, match.edge):
            owned = rf"(?i)(?:\b\w+['’]s|\bmy) {regex.escape(role)}\b"
            # The role alone is tried first, to save compiling a pattern for each of its values.
            has_role = regex.search(owned, question.text)
            if phrase := has_role and regex.search(rf"{owned}(?: {regex.escape(name)}\b)?", question.text):
                rewritten.setdefault(question.text.replace(phrase[0], name, 1), match)
    return next(((match, text) for text, match in rewritten.items()), None) if len(rewritten) == 1 else None


def _grade(question: Question, match: AssertionMatch, min_cover: float) -> tuple[float, ...] | None:
    """A sort key that is higher for a better answer. None if the match is no answer."""
    edge, single_valued = match.edge, match.implies is not None
    # Words outside the asking sentence do not matter to a slot, such as where somebody lives.
    keywords = set(question.asked_keywords if single_valued else question.keywords)
    if not has_whole(edge, question.numbered & keywords if single_valued else question.numbered):
        return None
    keywords -= question.compounds | question.ordering_terms
    missing = keywords.difference(
        stems(str(edge)),
        relation_stems(question, edge),
        stems(match.anchor),
        match.implies or (),
        *(stems(f"version release {identifier.spelling}") for identifier in question.identifiers),
    )
    if len(missing) < len(keywords):
        missing -= _LIGHT | _NAMING if edge.value[0].isupper() else _LIGHT
    # The answer type ("which city") need not be in the assertion, as long as another keyword is.
    is_complete = not missing or (missing <= question.sought and len(missing) < len(keywords))
    if not is_complete and (single_valued or match.cover <= min_cover or missing & question.proper):
        return None
    if (
        question.kind in ("why", "how")
        or is_of_another(question, edge)
        or _is_said_by_another(question, match)
    ):
        return None
    if question.kind == "whether" and not has_everyone(question, edge):
        return None
    if single_valued:
        is_wanted = (
            question.kind == "whether" or "before" in question.asked_words or wanted_end(question, edge)
        )
        return (2,) if is_wanted and _held_then(question, match) else None
    if not any(question.is_timely(support.when, support.at) for support in edge.supports):
        return None
    if is_open(question, match):
        return (0, 1)
    if not _has_the_form_asked(question, match):
        return None
    direct = not is_hedged(question, edge), not has_other_verb(question, edge)
    return is_complete, not missing, match.cover * (not is_complete), *direct, agreement(question, edge)


def _is_said_by_another(question: Question, match: AssertionMatch) -> bool:
    """What Ben said of Mira is no answer to "What did Mira say last week?"."""
    if not (question.keeps_to_period and question.people and TELLING & question.known):
        return False
    return not any(
        question.names_speaker(support.speaker, support.speaker_id) for support in match.edge.supports
    )


def _has_the_form_asked(question: Question, match: AssertionMatch) -> bool:
    """Whether the match has the polarity, the tense and the kind of thing that are asked for."""
    edge = match.edge
    asks_of_now = not {"do", "does"}.isdisjoint(question.asked_words) and question.tense == "present"
    if asks_of_now and all(support.tense == "past" and not support.ended for support in edge.supports):
        return is_hedged(question, edge) or has_other_verb(question, edge)
    if question.kind == "whether":
        return True
    return is_negated(edge) == question.negated and (question.kind == "when" or suits(question, edge))


def day_asked(question: Question) -> date | None:
    """The day for which a value is wanted: the last of the period named. "Until June" stops short of June."""
    if isinstance(question.period, Range) and question.period.until:
        return max(question.period.until, date(1, 1, 2)) - timedelta(days=1)
    return question.period.end if question.period else None


def _first_day(match: AssertionMatch) -> date | None:
    days = (
        support.when.start if support.when else support.at and support.at.date()
        for support in match.edge.supports
    )
    return min(filter(None, days), default=None)


def _instant(support: Support) -> datetime | None:
    """When the event happened: the time of its turn, unless the turn dates it to another day."""
    when, at = support.when, support.at
    if when and not (at and when.start <= at.date() <= when.end):
        return datetime.combine(when.start, time.min, UTC)
    return at


def _began(match: AssertionMatch, default: datetime) -> datetime:
    return min(filter(None, map(_instant, match.edge.supports)), default=default)


def _held_then(question: Question, match: AssertionMatch) -> bool:
    """Whether a value had been set by the day asked about."""
    as_of = day_asked(question)
    return as_of is None or (_first_day(match) or date.max) <= as_of


def _before_the_one_named(question: Question, matches: list[AssertionMatch]) -> list[AssertionMatch]:
    """For "Where did Ana live before Lisbon?", the values that came earlier than that one."""
    after = (
        set(question.asked_words[question.asked_words.index("before") :])
        if "before" in question.asked_words
        else set()
    )

    def is_named(match: AssertionMatch) -> bool:
        return match.implies is not None and after.issuperset(words(match.edge.value))

    since = min((_began(match, _NEVER) for match in matches if is_named(match)), default=None)
    if since is None:
        return matches
    return [match for match in matches if not is_named(match) and _began(match, since) <= since]


def _first_or_last(question: Question, matches: list[AssertionMatch]) -> list[AssertionMatch]:
    """For "Which city did Ana visit first?", the earliest match with its earliest turn, if all are dated."""
    events = [(_instant(support), match, support) for match in matches for support in match.edge.supports]
    instants = [instant for instant, _, _ in events if instant]
    if not (question.order and events) or len(instants) < len(events):
        return matches
    end = min(instants) if question.order == "first" else max(instants)
    return [
        replace(match, edge=replace(match.edge, supports=(support,)))
        for instant, match, support in events
        if instant == end
    ]


def _of_the_answer_type(
    question: Question, matches: list[AssertionMatch], embed: Callable[[str], Vector]
) -> list[AssertionMatch]:
    """For "What instrument does Ana play?", drops values far less like an instrument than the best is."""
    if len(matches) < 2 or not question.sought or matches[0].implies is not None:
        return matches
    answer_type = embed(" ".join(word for word in question.asked_words if stem(word) in question.sought))
    cosines = [float(embed(wanted_end(question, match.edge) or "") @ answer_type) for match in matches]
    least = max(cosines) - _SIMILARITY_MARGIN
    return [match for match, cosine in zip(matches, cosines, strict=True) if cosine > least]


def is_exact(question: Question, match: AssertionMatch) -> bool:
    """Whether the match has the question's verb and all its words, and its answer has none of them.

    "A book that I loved" does not tell which book.
    """
    edge, keywords = (
        match.edge,
        set(question.keywords) - question.compounds - question.ordering_terms - _LIGHT,
    )
    present = {*stems(str(edge)), *relation_stems(question, edge)}
    added = set(stems(wanted_end(question, edge) or "")).difference(stems(edge.relation))
    is_new = question.kind == "how many" or keywords.isdisjoint(added)
    return keywords <= present and is_new and not has_other_verb(question, edge)


def is_open(question: Question, match: AssertionMatch) -> bool:
    """Whether the question has only a name, as "Who is Lena?" does, so that anything said of it answers."""
    if question.kind not in ("who", "what") or match.implies is not None:
        return False
    keywords = set(question.keywords) - question.compounds
    return not keywords or (not question.people and keywords <= set(stems(match.anchor)))
