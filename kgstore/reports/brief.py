"""The default summarizer: a brief made of the conversation's own words, with no model."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from kgstore.language.terms import terms
from kgstore.model import Source
from kgstore.reports.coverage import Line, varied
from kgstore.reports.model import HEADINGS, Finding, Kind, Material, Passage, Summarizer, Summary
from kgstore.reports.phrasing import distinct, listed, took_part
from kgstore.reports.quotations import Quotation, quotations
from kgstore.reports.things import specificity

MAX_LISTED = 20
"""Decisions, promises or open matters that an overview lists. A report keeps one more, to show the cut."""
_POINTS, _SPARE, _OF_A_KIND = 6, 8, 3
FEW_TURNS = 30
"""In a report of so few, a decision or a promise is on the subject even if it names none of it."""
_TITLE_MEMBERS, _OTHER_MEMBERS, _CONSIDERED_MEMBERS = 3, 5, 30
_LEAST_SHARE = 0.04
"""Of the chief member's weight."""
_CROWD = 10
"""Among more speakers, a word that only one of them uses is that one's habit."""
_ON_SUBJECT = 1.0
"""What a sentence gains for naming something of the title."""
_CONSIDERED = 200


def brief(material: Material) -> Summary:
    shares = member_shares(material)
    leading = _leading(material, shares)
    titled, others = leading[:_TITLE_MEMBERS], leading[_TITLE_MEMBERS:]
    lines, is_small = _lines(material, titled), len(material.passages) <= FEW_TURNS
    points = lines.pop("point")
    findings = _by_time((each.finding() for each in islice(varied(points), _POINTS)), material)
    # An overview wants the turns that tell most, on the subject or not.
    heaviest = islice(varied(line._replace(weight=line.item.weight) for line in points), _SPARE)
    spare = (each.finding() for each in heaviest)
    asides = [each for each in spare if each not in findings]
    for of_a_kind in lines.values():
        shown = 0
        for each in islice(varied(of_a_kind), MAX_LISTED + 1):
            is_shown = is_small or (shown < _OF_A_KIND and not each.members.isdisjoint(leading))
            (findings if is_shown else asides).append(each.finding())
            shown += is_shown
    title, sources = listed(titled), [each.source for each in material.passages]
    days = (each.at.date() for each in sources if each.at)
    extent = took_part(Counter(each.speaker for each in sources), days, material.unread)
    is_word = material.kinds.get(titled[0], "topic") == "topic" and title.partition(" ")[0].islower()
    return Summary(
        title=title[:1].upper() + title[1:] if is_word else title,
        lead=f"{extent}." + f" Also: {', '.join(others)}." * bool(others),
        findings=tuple(findings),
        asides=tuple(asides),
    )


BRIEF = Summarizer(brief, version="brief-5", batch=100)


def telling(material: Material) -> Iterator[Passage]:
    """The passages, the most telling first: those of the brief, then those that add most to them."""
    shares = member_shares(material)
    lines = _lines(material, list(islice(shares, _TITLE_MEMBERS)))
    first = (islice(varied(each), _POINTS) for each in lines.values())
    best = (each.passage for each in chain(*first, varied(chain(*lines.values()))))
    seen = set()
    for passage in chain(best, material.passages):
        if passage.source not in seen:
            seen.add(passage.source)
            yield passage


def member_shares(material: Material) -> dict[str, float]:
    """How much each member matters, most first, with 1 for the chief one.

    What several people come back to on several days matters more than what one keeps saying.
    """
    weights, is_crowd = {}, len({each.source.speaker for each in material.passages}) > _CROWD
    for member, uses in _uses(material).items():
        weight = (len(uses) * len({(each.speaker, _occasion(each)) for each in uses})) ** 0.5
        is_private = is_crowd and len({each.speaker for each in uses}) == 1
        weights[member] = (
            weight * specificity(member, material.kinds.get(member, "topic")) / (1 + 2 * is_private)
        )
    most = max(weights.values()) or 1.0
    return {each: weights[each] / most for each in sorted(weights, key=lambda each: -weights[each])}


def _leading(material: Material, shares: Mapping[str, float]) -> list[str]:
    """The chief member, then those that matter most and come up on the same days as it does."""
    chief, *others = islice(shares, _CONSIDERED_MEMBERS)
    days = {member: set(map(_occasion, sources)) for member, sources in _uses(material).items()}

    def merit(member: str) -> float:
        return shares[member] * (len(days[member] & days[chief]) + 1) / (len(days[member]) + 1)

    ranked = sorted((each for each in others if shares[each] >= _LEAST_SHARE), key=merit, reverse=True)
    return list(islice(distinct([chief, *ranked]), _TITLE_MEMBERS + _OTHER_MEMBERS))


def _uses(material: Material) -> dict[str, list[Source]]:
    uses: dict[str, list[Source]] = {member: [] for member in material.members}
    for passage in material.passages:
        for member in passage.mentions:
            uses[member].append(passage.source)
    return uses


def _occasion(source: Source) -> object:
    return source.at.date() if source.at else source.conversation


def _lines(material: Material, titled: Sequence[str]) -> dict[Kind, list[Line[Quotation]]]:
    """The best quotations of each kind. Flawed ones only where there is nothing else."""
    subject = [frozenset(terms(each)) for each in titled]
    every = [each for passage in material.passages for each in quotations(passage)]
    sound = [each for each in every if not each.is_flawed] or every
    lines: defaultdict[Kind, list[Line[Quotation]]] = defaultdict(list)
    for each in sound:
        source = each.passage.source
        gain = _ON_SUBJECT * any(member <= each.terms for member in subject)
        # A turn may hold several decisions or promises, but only one point. A reply settles only one.
        cited = each.passage.setting.reply if each.reply else source
        turn = (cited, each.kind != "point" and not each.reply and each.text)
        lines[each.kind].append(Line(each, each.weight + gain, each.terms, turn))
    return {kind: heapq.nlargest(_CONSIDERED, lines[kind], key=lambda line: line.weight) for kind in HEADINGS}


def _by_time(findings: Iterable[Finding], material: Material) -> list[Finding]:
    places = {passage.source: place for place, passage in enumerate(material.passages)}

    def when(finding: Finding) -> tuple[float, int]:
        source = finding.sources[0]
        return source.at.timestamp() if source.at else 0, places[source]

    return sorted(findings, key=when)
