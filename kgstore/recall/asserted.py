"""The answer that the graph gives outright: assertions that have all that a question asks about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from kgstore.graph.view import ViewReads
from kgstore.language.terms import terms, words
from kgstore.recall.current import slot_steps
from kgstore.recall.history import History
from kgstore.recall.matching import (
    agreement,
    falls_in,
    is_hedged,
    is_negated,
    is_of_another,
    suits,
    wanted_end,
)
from kgstore.recall.question import Question, understand
from kgstore.recall.relations import Past, by_person, is_history
from kgstore.recall.reply import Reply, listed
from kgstore.recall.walk import Step, walk

_NAMING = frozenset(terms("name called"))
_LIGHT = frozenset(terms("go"))
"""To go camping is to camp."""
_TOLD_OF_A_NAME = 5


@dataclass(frozen=True)
class Asserted:
    walked: list[list[Step]]
    steps: Sequence[Step] = ()
    """Those that answer, current ones first."""
    past: Past = frozenset()
    reply: Reply | None = None
    """None where there are no such steps, or a time is wanted and they have none."""

    @property
    def is_settled(self) -> bool:
        """Whether it weighs what is current against what was, which no ranking of turns can."""
        return any(step.implies is not None or is_history(step.edge, self.past) for step in self.steps)


def asserted(reads: ViewReads, question: Question, history: History, least_cover: float) -> Asserted:
    """Walks, and answers from the steps. One that lacks a term of the question may, above `least_cover`."""
    walked = [relation for relation in (slot_steps(question, history), *walk(reads, question)) if relation]
    steps = [
        replace(step, edge=own)
        for relation in walked
        for step in relation
        for own in by_person(step.edge, history.people, question.speakers)
    ]
    if through := _through_role(question, steps):
        role, text = through
        onward = asserted(reads, understand(reads, text, None), history, least_cover)
        if onward.reply:
            reply = replace(onward.reply, steps=(*onward.reply.steps, role))
            return replace(onward, walked=[*onward.walked, *walked], reply=reply)
    graded = [(grade, step) for step in steps if (grade := _grade(question, step, least_cover))]
    best = max((grade for grade, _ in graded), default=None)
    steps = [step for grade, step in graded if grade == best]
    as_of = question.period.end if question.period else None
    past = history.past([step.edge for step in steps], as_of) if steps else set()
    steps.sort(key=lambda step: is_history(step.edge, past))
    found = Asserted(walked, steps, past, _reply(question, steps, past) if steps else None)
    return replace(found, walked=[steps, *walked]) if found.is_settled else found


def _through_role(question: Question, steps: Sequence[Step]) -> tuple[Step, str] | None:
    """A question about "Ana's sister" as one about Lena, if she is the one sister known."""
    rewritten: dict[str, Step] = {}
    for step in steps:
        role, name = step.edge.relation, step.edge.value
        asks_more = set(question.focus) - _NAMING > set(terms(role))
        if asks_more and name[0].isupper() and "'s " not in name and not is_of_another(question, step.edge):
            pattern = rf"(?i)(?:\b\w+['’]s|\bmy) {regex.escape(role)}\b(?: {regex.escape(name)}\b)?"
            if found := regex.search(pattern, question.text):
                rewritten.setdefault(question.text.replace(found[0], name, 1), step)
    return next(((step, text) for text, step in rewritten.items()), None) if len(rewritten) == 1 else None


def _grade(question: Question, step: Step, least_cover: float) -> tuple[float, ...] | None:
    """Higher for a better answer, and None for a step that is none."""
    edge, single_valued = step.edge, step.implies is not None
    missing = set(question.focus).difference(terms(str(edge)), terms(step.anchor), step.implies or ())
    if len(missing) < len(question.focus):
        missing -= _LIGHT | _NAMING if edge.value[0].isupper() else _LIGHT
    # The sort of thing wanted need not be in the assertion, as long as something else is.
    whole = not missing or (missing <= question.sought and len(missing) < len(question.focus))
    if not whole and (single_valued or step.cover <= least_cover or missing & question.proper):
        return None
    if question.kind in ("why", "how") or is_of_another(question, edge):
        return None
    if single_valued:
        is_wanted = question.kind == "whether" or wanted_end(question, edge)
        return (2,) if is_wanted and _held_then(question, step) else None
    if not any(falls_in(question, saying) for saying in edge.sayings):
        return None
    if _is_open(question, step):
        return (0, 1)
    if question.kind != "whether" and is_negated(edge) != question.negated:
        return None
    if question.kind not in ("whether", "when") and not suits(question, edge):
        return None
    return (
        whole,
        not missing,
        step.cover * (not whole),
        not is_hedged(question, edge),
        agreement(question, edge),
    )


def _held_then(question: Question, step: Step) -> bool:
    """Whether a value had been set by the end of the period asked about, or is said to have held in it."""
    if question.period is None:
        return True
    days = [
        saying.when.start if saying.when else saying.at and saying.at.date() for saying in step.edge.sayings
    ]
    return any(day and day <= question.period.end for day in days)


def _is_open(question: Question, step: Step) -> bool:
    """Whether the question has only a name, as "Who is Lena?" does, so that anything said of it answers."""
    if question.kind not in ("who", "what") or step.implies is not None:
        return False
    return not question.focus or (not question.people and set(question.focus) <= set(terms(step.anchor)))


def _reply(question: Question, steps: Sequence[Step], past: Past) -> Reply | None:
    now = [step for step in steps if not is_history(step.edge, past)]
    once = steps[len(now) :]
    if question.kind == "when":
        dated = [saying.when for step in steps for saying in step.edge.sayings if saying.when]
        return Reply(listed(map(str, dated)), tuple(steps), dated[0]) if dated else None
    if question.period and steps[0].implies is not None:
        wanted = [
            step
            for step in once
            if any(saying.when and falls_in(question, saying) for saying in step.edge.sayings)
        ] + now
    elif question.tense == "former" and (once or steps[0].implies is not None):
        wanted = list(once)
    else:
        wanted = now if question.tense == "present" else list(steps)
    if question.kind == "whether":
        return Reply(_verdict(question, wanted), tuple(steps), answering=tuple(wanted))
    if not wanted:
        return Reply(
            None,
            tuple(steps),
            note="It knows only what is so now." if now else "It knows only what was so once.",
        )
    if _is_open(question, wanted[0]):
        told = wanted[:_TOLD_OF_A_NAME]
        return Reply("; ".join(dict.fromkeys(_as_phrase(question, step) for step in told)), tuple(told))
    values = [(step.edge.subject, wanted_end(question, step.edge) or "") for step in wanted]
    text = listed(f"{value} ({subject})" if question.namesakes else value for subject, value in values)
    return Reply(text, tuple(steps), answering=tuple(wanted))


def _verdict(question: Question, steps: Sequence[Step]) -> str:
    if steps and is_hedged(question, steps[0].edge):
        return f"{steps[0].edge.relation} {steps[0].edge.value}"
    denials = {is_negated(step.edge) for step in steps}
    return "yes and no" if len(denials) > 1 else "yes" if denials == {False} else "no"


def _as_phrase(question: Question, step: Step) -> str:
    edge = step.edge
    is_topic = words(edge.subject) == words(step.anchor) and len(question.people) < 2
    return f"{edge.relation} {edge.value}" if is_topic else f"{edge.subject}: {edge.relation} {edge.value}"
