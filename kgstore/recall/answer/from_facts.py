"""The answer that the graph gives outright."""

from collections.abc import Sequence
from dataclasses import replace

from kgstore.language.terms import stems, words
from kgstore.recall.answer.reply import Reply, listed
from kgstore.recall.matching import has_other_verb, is_hedged, is_negated, wanted_end
from kgstore.recall.question import Question
from kgstore.recall.retrieve.facts import Facts
from kgstore.recall.retrieve.selection import is_open
from kgstore.recall.retrieve.walk import AssertionMatch
from kgstore.recall.timeline.claims import is_history
from kgstore.recall.weights import Signals

_TOLD_OF_A_NAME = 5


def from_facts(facts: Facts) -> Reply:
    """They must `suffice`."""
    reply = _reply(facts)
    return replace(reply, matches=(*reply.matches, *facts.roles))


def bearing_out(facts: Facts, reply: Reply) -> tuple[AssertionMatch, ...]:
    """The assertions that say what a model read in the same turns."""
    said = set(stems(reply.text or "")) - facts.question.known
    return tuple(
        match
        for match in facts.matches
        if any(each.turn in reply.turns for each in match.edge.supports)
        and (reply.when or said.intersection(stems(wanted_end(facts.question, match.edge) or "")))
    )


def graph_signals(facts: Facts, *, is_borne_out: bool) -> Signals:
    """What tells whether its answer is right. The walk alone has no ranking of turns to bear it out."""
    question, first = facts.question, facts.matches[0]
    return {
        "when": float(question.kind == "when" and facts.suffice),
        "other verb": float(first.implies is None and has_other_verb(question, first.edge)),
        "open": float(is_open(question, first)),
        "borne out": float(is_borne_out),
    }


def _reply(facts: Facts) -> Reply:
    question, matches, wanted = facts.question, tuple(facts.matches), facts.wanted
    if question.kind == "when":
        dated = [support.when for match in matches for support in match.edge.supports if support.when]
        plan = f" ({matches[0].edge.relation} {matches[0].edge.value})" * is_hedged(question, matches[0].edge)
        return Reply(listed(map(str, dated)) + plan, _turns(matches, dated=True), matches, dated[0])
    more = f"There may be more: {facts.scored} assertions were read. Raise -k past that."
    note = more if facts.may_go_on(wanted) else None
    if question.kind == "whether":
        return Reply(_verdict(question, wanted), _turns(wanted or matches), matches, note=note)
    if not wanted:
        has_ended = is_history(matches[0].edge, facts.past)
        note = "All that is known of this has since ended." if has_ended else "Nothing earlier is known."
        return Reply(None, matches=matches, note=note)
    if is_open(question, wanted[0]):
        told = tuple(wanted[:_TOLD_OF_A_NAME])
        return Reply(
            "; ".join(dict.fromkeys(_as_phrase(question, match) for match in told)), _turns(told), told
        )
    values = [(match.edge.subject, wanted_end(question, match.edge) or "") for match in wanted]
    text = listed(f"{value} ({subject})" if question.namesakes else value for subject, value in values)
    return Reply(text, _turns(wanted), matches, note=note)


def _turns(matches: Sequence[AssertionMatch], *, dated: bool = False) -> tuple[str, ...]:
    """For each, the last turn that says it. Where dates are given, every turn that has one."""
    if dated:
        return tuple(support.turn for match in matches for support in match.edge.supports if support.when)
    return tuple(match.edge.supports[-1].turn for match in matches)


def _verdict(question: Question, matches: Sequence[AssertionMatch]) -> str:
    oblique = matches and matches[0].implies is None and has_other_verb(question, matches[0].edge)
    if oblique or (matches and is_hedged(question, matches[0].edge)):
        return f"{matches[0].edge.relation} {matches[0].edge.value}"
    denials = {is_negated(match.edge) for match in matches}
    return "yes and no" if len(denials) > 1 else "yes" if denials == {False} else "no"


def _as_phrase(question: Question, match: AssertionMatch) -> str:
    edge = match.edge
    is_topic = words(edge.subject) == words(match.anchor) and len(question.people) < 2
    return f"{edge.relation} {edge.value}" if is_topic else f"{edge.subject}: {edge.relation} {edge.value}"
