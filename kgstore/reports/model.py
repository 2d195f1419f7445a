"""What summarizers are given and return, and what `reports` and `overview` print."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, Self

from pydantic import Field

from kgstore.errors import KgstoreError
from kgstore.model import Assertion, AssertionKind, MentionKind, Model, Source, citation

PartitionMethod = Literal["leiden", "louvain", "local"]
OverviewMethod = Literal["map-reduce", "drift"]
Kind = Literal["point", "decision", "promise", "open"]
"""An `open` finding is a question with no reply, or a matter that is called unsettled."""

HEADINGS: dict[Kind, str] = {"point": "", "decision": "Decided", "promise": "Promised", "open": "Still open"}
FINDING_KINDS: dict[AssertionKind, Kind] = {"fact": "point", "decision": "decision", "action": "promise"}


class Setting(Model):
    """A turn's context in its thread or sitting."""

    place: int = 0
    """How many turns come before this one, up to 120."""
    talk: int = 0
    """How many terms those turns have, rounded to hundreds, up to 2,000."""
    before: int = 0
    """How many terms the last four turns have."""
    novel: int = 0
    """How many of this turn's terms no earlier turn has."""
    echoes: int = 0
    """How many of this turn's terms are not in the ten turns before it, but are in the ten after it."""
    after: int = 0
    """How many turns come after this one, rounded down to 0, 8, 32 or 128."""
    voices: int = 1
    """How many people speak within five turns of this one."""
    is_live: bool = False
    """The turns around this one come at the pace of speech, or have no times."""
    amid_speech: bool = False
    """The ten turns before this one have hesitations, as a transcript does."""
    reply: Source | None = None
    """The next turn of another speaker, unless that is an assistant. It may be cited too."""
    is_unanswered: bool = False
    by_assistant: bool = False


class Passage(Model):
    """A turn, as a summarizer reads it."""

    source: Source
    """Cite it as it is. The report then keeps only the passage of a long turn that a finding rests on."""
    assertions: tuple[tuple[str, str, str], ...]
    """Subjects, relations and values."""
    mentions: tuple[str, ...]
    """The community's members that the turn mentions."""
    setting: Setting = Setting()
    statements: tuple[Assertion, ...] | None = None
    """What the language model extracted from the turn, which may be nothing. None if it is not enriched."""


class Material(Model):
    """All that a summarizer may read: a report's key hashes this, and nothing else of the view."""

    members: tuple[str, ...]
    """Most mentioned first."""
    passages: tuple[Passage, ...]
    """By conversation, in order."""
    kinds: dict[str, MentionKind] = Field(default_factory=dict)
    """The kind of each member."""
    unread: int = 0
    """How many more turns the community has. In a view of over 30,000, `passages` are only some of them."""


class Finding(Model):
    """A statement, and the turns that it rests on."""

    text: str
    sources: tuple[Source, ...] = ()
    kind: Kind = "point"
    weight: float = 0.0
    """How important the finding is. The default reduce takes the heaviest."""
    likelihood: float | None = Field(default=None, exclude_if=lambda likelihood: likelihood is None)
    """Set if `kind` is a guess, which puts the finding under "Likely". A list has the likeliest first."""

    def __str__(self) -> str:
        return " ".join([*self.text.split(), *map(citation, self.sources)])


class Digest(Finding):
    """A text that is made of findings. `text` is all of it."""

    lead: str = ""
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding], lead: str = "") -> Self:
        lead = " ".join(lead.split())
        ordered = tuple(finding for _, group in sections(findings) for finding in group)
        text = "\n".join(filter(None, [lead, *_lines(ordered)]))
        return cls(text=text, sources=cited(ordered), lead=lead, findings=ordered)


class Summary(Model):
    """What a summarizer writes."""

    title: str
    lead: str = ""
    """A sentence or two on the whole."""
    findings: tuple[Finding, ...] = ()
    assertions: tuple[Finding, ...] = ()
    asides: tuple[Finding, ...] = ()
    """Further findings, beside the subject or past the room for them. Only `overview` reads these."""

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return *self.findings, *self.asides

    def __str__(self) -> str:
        lines = [" ".join(line.split()) for line in (self.title, self.lead) if line]
        lines += _lines(self.findings)
        if self.assertions:
            lines += ["Assertions:", *(f"- {assertion}" for assertion in self.assertions)]
        return "\n".join(lines)


@dataclass(frozen=True)
class Summarizer:
    """Writes reports. Another `version` or `configuration` rebuilds them all."""

    summarize: Callable[[Material], Summary]
    version: str
    configuration: str = ""
    concurrency: int = 1
    """How many threads may call `summarize` at once."""
    batch: int = 1
    """How many reports a transaction stores. Raise it only if `summarize` takes less time than a commit."""


class Report(Summary):
    asides: tuple[Finding, ...] = Field(default=(), exclude=True, repr=False)
    community: str
    """An id that lasts while the view grows."""
    membership_revision: str
    source_revision: str
    summarizer: str
    members: tuple[str, ...]
    turns: int
    text: str
    sources: tuple[Source, ...]
    """The turns that the report cites."""
    note: str | None = Field(default=None, exclude_if=lambda note: note is None)
    """Set if the report is a fallback: the default brief, in place of one by the language model."""


class PlanStep(Model):
    community: str
    state: str
    reason: str


class Build(Model):
    """What a build did, or in a dry run would do."""

    communities: int
    rebuilt: int
    reused: int
    removed: int
    """Communities that had a report and are no more."""
    failures: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    """The ids of the rebuilt reports that the language model refused. They were written without it."""
    plan: tuple[PlanStep, ...] = ()
    """Set only in a dry run."""


class Part(Digest):
    """A partial answer, from a report or from a search that the report led to."""

    community: str
    title: str
    search: str | None = None

    @classmethod
    def of_report(cls, answer: Finding, origin: "Report | Part", search: str | None = None) -> Self:
        fields = {name: value for name, value in answer if name in Digest.model_fields}
        return cls(**fields, community=origin.community, title=origin.title, search=search)


Map = Callable[[str, Report], Finding | None]
"""Takes the question and a report. Returns what the report says on the question, if anything."""
Reduce = Callable[[str, Sequence[Part]], Finding]
"""Takes the question and the partial answers, best first. Returns the answer."""


class CitedReport(Model):
    community: str
    title: str


class Overview(Model):
    answered: bool
    answer: str | None
    lead: str = Field(default="", exclude=True)
    findings: tuple[Finding, ...] = Field(default=(), exclude=True)
    """These two are what `answer` is made of, unless a caller's own reduce wrote it. JSON leaves them out."""
    reports: tuple[CitedReport, ...] = ()
    """Best first. For a declined question, the nearest reports."""
    sources: tuple[Source, ...] = ()
    searches: tuple[str, ...] = ()
    """The follow-up questions that DRIFT asked."""
    exhausted: bool = False
    """A limit left reports unread or follow-up questions unasked."""
    note: str | None = None


class ReportError(KgstoreError):
    """Some reports could not be written. The others are stored, and are in `reports`."""

    def __init__(self, build: Build, reports: Sequence[Report]) -> None:
        super().__init__(
            f"{len(build.failures):,} of {build.communities:,} reports could not be written. "
            f"{build.failures[0].rstrip('.')}. Run the command again to retry only those."
        )
        self.build, self.reports = build, reports


def cited(findings: Iterable[Finding]) -> tuple[Source, ...]:
    """The turns that `findings` rest on, each once."""
    return tuple({citation(source): source for finding in findings for source in finding.sources}.values())


def sections(findings: Iterable[Finding]) -> list[tuple[str, list[Finding]]]:
    """`findings` under their headings. Plain points come first, and have none. Guesses are set apart."""
    groups: dict[tuple[Kind, bool], list[Finding]] = {key: [] for key in product(HEADINGS, (False, True))}
    for finding in findings:
        groups[finding.kind, finding.likelihood is not None].append(finding)
    return [
        (f"Likely {HEADINGS[kind].lower()}".strip() if is_guess else HEADINGS[kind], group)
        for (kind, is_guess), group in groups.items()
        if group
    ]


def _lines(findings: Iterable[Finding]) -> Iterator[str]:
    for heading, group in sections(findings):
        if heading:
            yield f"{heading}:"
        yield from (f"- {finding}" for finding in group)
