"""How reports and overviews name subjects, and how they say who took part."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from kgstore.graph.edges import Support
from kgstore.language.terms import terms
from kgstore.model import Assertion, MentionKind, Period, Source

_NAMED_SPEAKERS = 4


def listed(names: Sequence[str], limit: int | None = None) -> str:
    """The names as "A, B and C". Names past `limit` are only counted, unless there is just one."""
    if limit and len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def describe_turns(turns_by_speaker: Counter[str], days: Iterable[date], unread: int = 0) -> str:
    """A phrase such as "7 turns by Ana and Ben, 6 to 10 May 2024". `unread` turns add to the total."""
    speakers = listed([name for name, _ in turns_by_speaker.most_common()], _NAMED_SPEAKERS)
    days = sorted(days)
    period = f", {Period(start=days[0], end=days[-1])}" if days else ""
    read = turns_by_speaker.total()
    count = f"{read:,} of {read + unread:,}" if unread else f"{read:,}"
    return f"{count} turn{'s' * (read + unread != 1)} by {speakers}{period}"


def statement_line(said: Assertion | Support, source: Source) -> str:
    """A model's statement, with its speaker and its day or, for an action item, its owner and deadline."""
    is_action = said.kind == "action"
    who = f"owner: {said.subject}" if is_action else source.speaker
    day = str(source.at.date()) if source.at else None
    due = f"due {said.when}" if is_action and said.when else None
    return f"{said.statement} ({', '.join(filter(None, [who, day, due]))})"


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """Skips each name that only shortens or respells an earlier one."""
    seen: list[set[str]] = []
    for name in names:
        name_terms = {term for term in terms(name) if term.isalnum()}
        if not any(name_terms <= earlier for earlier in seen):
            seen.append(name_terms)
            yield name


def specificity(name: str, kind: MentionKind) -> float:
    """How well `name` names a subject, with 1 for a common noun. People and keywords of code seldom do."""
    if kind == "person":
        return 0.25
    if kind == "version" or (kind == "code" and name.isalpha() and name.islower()):
        return 0.6
    return 1.5 if " " in name or kind != "topic" else 1.0
