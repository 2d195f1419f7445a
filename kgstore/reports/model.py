"""What summarizers are given and return, and what `reports` and `overview` print."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from kgstore.errors import KgstoreError
from kgstore.model import MentionKind, Model, Source

PartitionMethod = Literal["leiden", "louvain", "local"]
OverviewMethod = Literal["map-reduce", "drift"]
Kind = Literal["point", "decision", "promise", "open"]
"""What a finding is. One that is `open` is a question with no reply, or a matter that is called unsettled."""

HEADINGS: dict[Kind, str] = {"point": "", "decision": "Decided", "promise": "Promised", "open": "Still open"}


class Setting(Model):
    """How a turn stands among the others of its thread or sitting."""

    place: int = 0
    """How many come before it, counted no further than 120."""
    talk: int = 0
    """The terms in those, to the nearest 100 and no further than 2,000."""
    before: int = 0
    """The terms in the last four."""
    novel: int = 0
    """Its terms that none of them has."""
    echoes: int = 0
    """Its terms that the ten before it lack, and the ten after it take up."""
    amid_speech: bool = False
    """The ten before it hesitate, as those of a transcript do."""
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
    """The community's members that it mentions."""
    setting: Setting = Setting()


class Material(Model):
    """All that a summarizer may read: a report's key hashes this, and nothing else of the view."""

    members: tuple[str, ...]
    """Most mentioned first."""
    passages: tuple[Passage, ...]
    """By conversation, in order."""
    kinds: dict[str, MentionKind] = Field(default_factory=dict)
    """Of the members."""
    unread: int = 0
    """How many more turns the community has. In a view of over 30,000, `passages` are only some of them."""


class Finding(Model):
    """A statement, and the turns that it rests on."""

    text: str
    sources: tuple[Source, ...] = ()
    kind: Kind = "point"
    weight: float = 0.0
    """How much it tells. The default reduce takes the heaviest."""

    def __str__(self) -> str:
        return " ".join([*self.text.split(), *map(citation, self.sources)])


class Digest(Finding):
    """A text that is made of findings. `text` is all of it."""

    lead: str = ""
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding], lead: str = "") -> Self:
        lead = " ".join(lead.split())
        ordered = tuple(each for _, group in sections(findings) for each in group)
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
    """Reports in a transaction. More only for one that takes less time than a commit does."""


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
    """The turns that it cites."""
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
    """In a dry run."""


class Part(Digest):
    """A partial answer, from a report or from a search that it led to."""

    community: str
    title: str
    search: str | None = None

    @classmethod
    def of_report(cls, said: Finding, origin: "Report | Part", search: str | None = None) -> Self:
        fields = {name: value for name, value in said if name in Digest.model_fields}
        return cls(**fields, community=origin.community, title=origin.title, search=search)


Map = Callable[[str, Report], Finding | None]
"""From the question and a report to what the report says on it, if anything."""
Reduce = Callable[[str, Sequence[Part]], Finding]
"""From the question and the partial answers, best first, to the answer."""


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


class ModelError(KgstoreError):
    """The language model cannot be reached, or its reply cannot be used."""


class ReplyError(ModelError):
    """The model replied, but gave nothing usable for this text."""


class RefusalError(ReplyError):
    """The model, or a content filter before it, will not work on this text."""


class ReportError(KgstoreError):
    """Some reports could not be written. The others are stored, and are in `reports`."""

    def __init__(self, build: Build, reports: Sequence[Report]) -> None:
        super().__init__(
            f"{len(build.failures):,} of {build.communities:,} reports could not be written. "
            f"{build.failures[0].rstrip('.')}. Run the command again to retry only those."
        )
        self.build, self.reports = build, reports


def as_source(turn: Source) -> Source:
    """Without what a search adds to it."""
    return Source(**turn.model_dump(include=set(Source.model_fields)))


def citation(source: Source) -> str:
    return f"[{source.conversation} {source.id}]"


def cited(findings: Iterable[Finding]) -> tuple[Source, ...]:
    """The turns that `findings` rest on, each once."""
    return tuple({citation(source): source for finding in findings for source in finding.sources}.values())


def sections(findings: Iterable[Finding]) -> list[tuple[str, list[Finding]]]:
    """`findings` under their headings. Plain points come first, and have none."""
    findings = list(findings)
    groups = (
        (heading, [each for each in findings if each.kind == kind]) for kind, heading in HEADINGS.items()
    )
    return [(heading, group) for heading, group in groups if group]


def _lines(findings: Iterable[Finding]) -> Iterator[str]:
    for heading, group in sections(findings):
        if heading:
            yield f"{heading}:"
        yield from (f"- {finding}" for finding in group)
