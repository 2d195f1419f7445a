"""The default summarizer, which quotes the community's own turns and needs no model."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from kgstore.language.terms import terms
from kgstore.model import Source
from kgstore.reports.briefs.mmr import MmrCandidate, mmr_order
from kgstore.reports.briefs.quotations import Quotation, quotations
from kgstore.reports.model import HEADINGS, Finding, Kind, Material, Summarizer, Summary
from kgstore.reports.phrasing import describe_turns, distinct_names, listed, specificity

MAX_LISTED = 20
"""How many findings of a kind an overview lists. A report keeps one more, to show that the list was cut."""
SMALL_REPORT_TURNS = 30
"""In a report this small, a decision or a promise is on the subject even if it names no member."""
_SHOWN_POINTS, _SPARE_POINTS, _SHOWN_PER_KIND = 6, 8, 3
_TITLE_MEMBERS, _OTHER_MEMBERS, _CONSIDERED_MEMBERS = 3, 5, 30
_MIN_MEMBER_WEIGHT = 0.04
_MANY_SPEAKERS = 10
"""Among more speakers than this, a word that only one of them uses is that speaker's habit."""
_TITLE_BONUS = 1.0
"""What a sentence gains for naming a member of the title."""
_CANDIDATES_PER_KIND = 200


def summarize(material: Material) -> Summary:
    leading = _leading_members(material)
    titled, others = leading[:_TITLE_MEMBERS], leading[_TITLE_MEMBERS:]
    candidates, is_small = _candidates(material, titled), len(material.passages) <= SMALL_REPORT_TURNS
    points = candidates.pop("point")
    findings = _by_time(map(Quotation.finding, islice(mmr_order(points), _SHOWN_POINTS)), material)
    # An overview wants the most important turns, whether they are on the report's subject or not.
    heaviest = mmr_order(point._replace(weight=point.item.weight) for point in points)
    spare = map(Quotation.finding, islice(heaviest, _SPARE_POINTS))
    asides = [finding for finding in spare if finding not in findings]
    for of_one_kind in candidates.values():
        shown = 0
        # A model's statements must not crowd out the quotations, which an overview finds nowhere else.
        stated = [candidate for candidate in of_one_kind if candidate.item.assertion]
        quoted = [candidate for candidate in of_one_kind if not candidate.item.assertion]
        for quotation in chain(*(islice(mmr_order(group), MAX_LISTED + 1) for group in (stated, quoted))):
            is_shown = is_small or (shown < _SHOWN_PER_KIND and not quotation.members.isdisjoint(leading))
            (findings if is_shown else asides).append(quotation.finding())
            shown += is_shown
    title, sources = listed(titled), [passage.source for passage in material.passages]
    days = (source.at.date() for source in sources if source.at)
    extent = describe_turns(Counter(source.speaker for source in sources), days, material.unread)
    is_word = material.kinds.get(titled[0], "topic") == "topic" and title.partition(" ")[0].islower()
    return Summary(
        title=title[:1].upper() + title[1:] if is_word else title,
        lead=f"{extent}. Also: {', '.join(others)}." if others else f"{extent}.",
        findings=tuple(findings),
        asides=tuple(asides),
    )


EXTRACTIVE = Summarizer(summarize, version="brief-6", batch=100)


def turns_by_importance(material: Material) -> Iterator[Source]:
    """All the turns: first those that `summarize` would quote, then those that add most to them."""
    candidates = _candidates(material, list(islice(_member_weights(material), _TITLE_MEMBERS))).values()
    first = (islice(mmr_order(of_one_kind), _SHOWN_POINTS) for of_one_kind in candidates)
    best = (quotation.passage for quotation in chain(*first, mmr_order(chain(*candidates))))
    seen = set()
    for passage in chain(best, material.passages):
        if passage.source not in seen:
            seen.add(passage.source)
            yield passage.source


def _member_weights(material: Material) -> dict[str, float]:
    """How much each member matters, in descending order from 1.

    What several people come back to on several days matters more than what one person keeps saying.
    """
    has_many_speakers = len({passage.source.speaker for passage in material.passages}) > _MANY_SPEAKERS
    weights = {}
    for member, sources in _mentioning_turns(material).items():
        weight = (len(sources) * len({(source.speaker, _occasion(source)) for source in sources})) ** 0.5
        is_habit = has_many_speakers and len({source.speaker for source in sources}) == 1
        weight *= specificity(member, material.kinds.get(member, "topic"))
        weights[member] = weight / 3 if is_habit else weight
    most = max(weights.values()) or 1.0
    return {member: weights[member] / most for member in sorted(weights, key=lambda member: -weights[member])}


def _leading_members(material: Material) -> list[str]:
    """The chief member, then the members that matter most and come up on the same days as it does."""
    weights = _member_weights(material)
    chief, *others = islice(weights, _CONSIDERED_MEMBERS)
    days = {member: set(map(_occasion, sources)) for member, sources in _mentioning_turns(material).items()}

    def score(member: str) -> float:
        return weights[member] * (len(days[member] & days[chief]) + 1) / (len(days[member]) + 1)

    ranked = sorted(
        (member for member in others if weights[member] >= _MIN_MEMBER_WEIGHT), key=score, reverse=True
    )
    return list(islice(distinct_names([chief, *ranked]), _TITLE_MEMBERS + _OTHER_MEMBERS))


def _mentioning_turns(material: Material) -> dict[str, list[Source]]:
    turns: dict[str, list[Source]] = {member: [] for member in material.members}
    for passage in material.passages:
        for member in passage.mentions:
            turns[member].append(passage.source)
    return turns


def _occasion(source: Source) -> object:
    return source.at.date() if source.at else source.conversation


def _candidates(material: Material, titled: Sequence[str]) -> dict[Kind, list[MmrCandidate[Quotation]]]:
    """The best quotations of each kind. Flawed ones are used only if there is nothing else."""
    title_terms = [frozenset(terms(member)) for member in titled]
    quotable = [quotation for passage in material.passages for quotation in quotations(passage)]
    by_kind: defaultdict[Kind, list[MmrCandidate[Quotation]]] = defaultdict(list)
    for quotation in [quotation for quotation in quotable if not quotation.is_flawed] or quotable:
        weight = quotation.weight + _TITLE_BONUS * any(member <= quotation.terms for member in title_terms)
        # A turn may hold several decisions or promises, but only one point. A reply settles only one.
        turn = quotation.passage.setting.reply if quotation.reply else quotation.passage.source
        origin = turn, (None if quotation.kind == "point" or quotation.reply else quotation.text)
        by_kind[quotation.kind].append(MmrCandidate(quotation, weight, quotation.terms, origin))
    return {
        kind: heapq.nlargest(_CANDIDATES_PER_KIND, by_kind[kind], key=lambda candidate: candidate.weight)
        for kind in HEADINGS
    }


def _by_time(findings: Iterable[Finding], material: Material) -> list[Finding]:
    places = {passage.source: place for place, passage in enumerate(material.passages)}

    def when(finding: Finding) -> tuple[float, int]:
        source = finding.sources[0]
        return source.at.timestamp() if source.at else 0, places[source]

    return sorted(findings, key=when)
