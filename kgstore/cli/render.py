"""Answers and profiles as people read them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kgstore.cli.terminal import say, shortened

if TYPE_CHECKING:
    from kgstore.model import Answer, Evidence, Profile, Relation, Source

_QUOTE = 280


def print_answer(answer: "Answer", *, turns: int | None = None) -> None:
    """The answer, the assertions behind it, then at most `turns` of the turns not yet quoted."""
    say((answer.answer or "The store does not know.", "bold"))
    if answer.note:
        say(answer.note)
    print_relations(answer.relations)
    quoted = {
        (source.conversation, source.id)
        for relation in answer.relations
        for value in relation.values
        for source in value.sources
    }
    rest = [each for each in answer.evidence if each.signals or (each.conversation, each.id) not in quoted]
    if turns is not None:
        rest = [] if quoted else rest[:turns]
    if rest:
        say()
        say(("Nearest turns" if not answer.answered else "Other evidence" if quoted else "Evidence", "dim"))
    for evidence in rest:
        print_source(evidence, indent=2)
        _print_explanation(evidence)


def print_profile(profile: "Profile") -> None:
    say((profile.name, "bold"))
    if not profile.relations:
        say("Speaks here, but nothing is asserted of them.")
    in_timeline = {
        (event.subject, event.relation, event.value) for event in profile.timeline if event.history
    }
    for relation in profile.relations:
        now = [
            each
            for each in relation.values
            if (relation.subject, relation.relation, each.value) not in in_timeline
        ]
        print_relations([relation.model_copy(update={"values": now})] if now else [])
    if profile.timeline:
        say()
        say(("Timeline", "bold"))
    for event in profile.timeline:
        say(
            (f"{event.when}{'' if event.dated else ' (said)'}: ", "green"),
            event.subject,
            (f" -{event.relation}-> ", "cyan"),
            event.value,
            (f"{' (history)' * event.history} [{event.source.conversation} {event.source.id}]", "dim"),
            indent=2,
        )
    if profile.related:
        say()
        say(("Related: ", "dim"), ", ".join(profile.related))
    if not profile.complete:
        say(("There is more: raise --limit.", "dim"))


def print_relations(relations: "Iterable[Relation]") -> None:
    for relation in relations:
        say()
        for value in relation.values:
            remarks = [str(value.when)] * bool(value.when) + ["history"] * value.history
            say(
                relation.subject,
                (f" -{relation.relation}-> ", "cyan"),
                (value.value, "bold"),
                (f" ({', '.join(remarks)})" if remarks else "", "dim"),
            )
            for source in value.sources:
                print_source(source, indent=2)


def print_source(source: "Source", indent: int) -> None:
    said = f"{source.speaker}, {source.at.date()}" if source.at else source.speaker
    where = f" [{source.conversation} {source.id}]"
    say((f"{said}: ", "green"), shortened(source.text, _QUOTE), (where, "dim"), indent=indent)


def _print_explanation(evidence: "Evidence") -> None:
    if evidence.signals:
        parts = ", ".join(f"{name} {share:+.2f}" for name, share in evidence.signals.items())
        say((f"score {evidence.score:.2f}: {parts}", "dim"), indent=4)
    for edge in evidence.edges or ():
        say((f"via {edge}", "dim"), indent=4)
