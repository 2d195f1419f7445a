"""The default map and reduce: they choose among the reports' own findings, with no model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from kgstore.language.terms import terms
from kgstore.model import Source
from kgstore.reports.asked import Asked
from kgstore.reports.brief import FEW_TURNS, MAX_LISTED
from kgstore.reports.cleaning import is_speech
from kgstore.reports.coverage import Line, varied
from kgstore.reports.model import Digest, Finding, Part, Report, citation
from kgstore.reports.outline import Outline
from kgstore.reports.phrasing import listed
from kgstore.reports.ranking import Ranked

_WORDS, _WORDS_OF_SPEECH = 180, 125
"""A brief takes no further line once it has so many, and quotes no further long speech after so many."""
_LONG_SPEECH = 40
"""Words."""
_TURNS = 8
"""The brief of a meeting rests on so many. Those that are not quoted are given by their subjects."""
_CHIEF_SUBJECTS, _SUBJECTS, _OF_A_TURN = 3, 11, 2
_VAST = 2_000
"""Turns. A few sentences tell nothing of so many, so their brief is a list of themes."""
_ONE_MORE = 0.9
"""What a decision, a promise or an open matter loses for each of its kind that a brief has."""
_RELEVANCE, _FOCUS = 1.0, 5.0
"""What a finding gains for its report's score, and for having all the words of the question."""
_CENTRAL, _CENTRAL_SUBJECTS = 0.6, 50
"""What it gains for naming the chief subjects of the whole view, of which no report may know."""
_NEARLY_AS_GOOD = 0.7
"""Of the best report's score."""


class Digester:
    """For one question."""

    def __init__(self, asked: Asked, ranked: Sequence[Ranked], outline: Outline) -> None:
        self._asked, self._outline = asked, outline
        self._ranked = {each.report.community: each for each in ranked}
        self._central = frozenset(terms(" ".join(outline.subjects[:_CENTRAL_SUBJECTS])))
        self._best = max((each.score for each in ranked), default=0.0)

    def map(self, question: str, report: Report) -> Digest | None:
        """A report's findings that bear on the question."""
        asked, ranked = self._asked, self._ranked[report.community]
        is_its_subject = ranked.is_on_subject and ranked.score >= _NEARLY_AS_GOOD * self._best
        # In a large report, much is beside the question though the title is not.
        bearing = (
            report.findings if is_its_subject and (report.turns <= FEW_TURNS or not asked.weights) else ()
        )
        findings = [
            each
            for each in report.all_findings
            if asked.admits(each) and (each in bearing or asked.is_named_in(terms(each.text)))
        ]
        return Digest.of(findings, report.lead or report.title) if findings or asked.is_broad else None

    def reduce(self, question: str, parts: Sequence[Part]) -> Digest:
        """One brief, or one list of the kinds that are asked for. The most important lines come first."""
        asked = self._asked
        best = varied(line for place, part in enumerate(parts) for line in self._lines(place, part))
        if asked.kinds:
            return Digest.of(islice(best, MAX_LISTED))
        if not asked.is_broad:
            return Digest.of(self._fitting(best, 0))
        is_vast = sum(each.report.turns for each in self._ranked.values()) >= _VAST
        lead = self._lead()
        findings = self._fitting(self._themes(parts) if is_vast else best, len(lead.split()))
        return Digest.of(findings, lead)

    def _lines(self, place: int, part: Part) -> Iterator[Line[Finding]]:
        asked = self._asked
        gain = _RELEVANCE * self._ranked[part.community].score if asked.keywords else 0.0
        # A caller's map gives one text, and its order is all that is known of its worth.
        whole = Finding(text=f"{part.title}: {part.text}", sources=part.sources, weight=-place)
        for each in part.findings or ([] if part.lead else [whole]):
            held = frozenset(terms(each.text.partition(': "')[2] or each.text))
            weight = (
                each.weight + gain + _FOCUS * asked.cover(held) + _CENTRAL * len(held & self._central) ** 0.5
            )
            turn = citation(each.sources[0]) if each.sources and not asked.kinds else each.text
            crowding = 0.0 if asked.kinds or each.kind == "point" else _ONE_MORE
            yield Line(each, weight, held, turn, each.kind, crowding)

    def _themes(self, parts: Sequence[Part]) -> Iterator[Finding]:
        """A line for each report, with its most telling turn."""
        for part in parts:
            report = self._ranked[part.community].report
            points = [each for each in part.findings if each.kind == "point" and each in report.findings]
            if part.lead and points:
                extent = report.lead.partition(" Also: ")[0]
                best = max(points, key=lambda each: each.weight)
                yield Finding(text=f"{report.title}: {extent}", sources=best.sources)
            elif part.search is None:
                yield Finding(text=f"{part.title}: {part.lead or part.text}", sources=part.sources)

    def _lead(self) -> str:
        outline = self._outline
        chief, others = outline.subjects[:_CHIEF_SUBJECTS], outline.subjects[_CHIEF_SUBJECTS:_SUBJECTS]
        also = "The group also discussed" if outline.speakers > 2 else "It also covered"
        said = (f"The {self._asked.occasion} was about", chief), (also, others)
        return " ".join(f"{opening} {listed(subjects)}." for opening, subjects in said if subjects)

    def _fitting(self, findings: Iterable[Finding], words: int) -> list[Finding]:
        """Those that there is room for, after so many `words`."""
        quoted: list[Finding] = []
        unquoted: list[Source] = []
        for each in findings:
            speech = self._speech_of(each)
            is_enough = len(quoted) + len(unquoted) >= _TURNS
            is_long = speech and speech.text.count(" ") > _LONG_SPEECH
            if words < (_WORDS_OF_SPEECH if is_long else _WORDS) and not (unquoted and is_enough):
                quoted.append(each)
                words += len(f"- {each}".split())
            elif not speech or is_enough:
                break
            elif each.kind != "point":
                quoted.append(each)
            else:
                unquoted.append(speech)
        return [*quoted, *self._by_subjects(unquoted)]

    def _speech_of(self, finding: Finding) -> Source | None:
        """Its turn, if that is from a transcript. There a sentence tells less than the turn's subjects do."""
        if self._asked.is_broad and finding.sources:
            source = finding.sources[0]
            return source if source.at is None or is_speech(source.text) else None
        return None

    def _by_subjects(self, turns: Sequence[Source]) -> list[Finding]:
        """One line that names what `turns` are about, first what the lead does not."""
        subjects = self._outline.subjects
        spaced = {each: _spaced(each) for each in (*subjects[_SUBJECTS:], *subjects[:_SUBJECTS])}
        named: list[str] = []
        sources = []
        for turn in turns:
            said = _spaced(turn.text)
            if held := [each for each, run in spaced.items() if run in said]:
                named += [each for each in held if each not in named][:_OF_A_TURN]
                sources.append(turn)
        return (
            [Finding(text=f"They touched on {listed(named)} as well.", sources=tuple(sources))]
            if named
            else []
        )


def _spaced(text: str) -> str:
    return f" {' '.join(terms(text))} "
