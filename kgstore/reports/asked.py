"""What a question asks of an overview: which kinds of finding, on what, of whom, where and when."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

import regex

from kgstore.graph.read.filter import Filter
from kgstore.language.lexicon import one_of
from kgstore.language.ranges import Range, find_ranges, period_of
from kgstore.language.terms import stems, words
from kgstore.model import Period
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import HAPPENING, IDLE, TELLING
from kgstore.recall.understand import understand
from kgstore.reports.model import HEADINGS, Finding, Kind
from kgstore.reports.phrasing import listed
from kgstore.reports.words import term_set
from kgstore.wordlists import sections

_BROAD = term_set("broad_words") | TELLING | HAPPENING | IDLE
_OCCASIONS = frozenset({"meeting", "call", "chat", "thread", "conversation"})
_MOST = 0.6
"""Of a focus, by weight: what has less of it is about something else."""
_WANTING = sections("reports/asking")
_KINDS = regex.compile(
    r"(?<!\b(?i:about|regarding) (?:the )?)(?:"
    + "|".join(rf"(?P<{kind}>{one_of(_WANTING[kind])})" for kind in reversed(_WANTING))
    + ")"
)
_ALSO_A_SUMMARY = regex.compile(r"\b(?:summar|recap|happen|discuss)\w*+[^?]{0,100}\band\b", regex.IGNORECASE)
_BEFORE_A_TITLE = regex.compile(
    r"\b(?:(?P<summing>summari[sz]e|recap(?: of)?|summary of|sum up)|in|at|during|from) |(?=#\w)",
    regex.IGNORECASE,
)
_TITLE_WORD = regex.compile(r"\s*+[^\s,?!]++")
_TITLE_WORDS, _TITLES_TRIED, _TITLES_NAMED = 12, 10, 3
_OF_A_SUBJECT = regex.compile(r"\b(?:about|for|by|due|regarding) (?:the )?$", regex.IGNORECASE)
"""A date after one of these is what was talked of, and not when."""


@dataclass(frozen=True)
class Asked:
    text: str
    keywords: frozenset[str] = frozenset()
    """The terms that narrow it down. "What has the team been working on?" has none."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """Of those of them that the view has or that are names, by their rarity. They sum to 1."""
    subject: str = ""
    """Its words that have those terms."""
    kinds: tuple[Kind, ...] = ()
    """With none, it wants a brief on everything."""
    people: frozenset[tuple[str, ...]] = frozenset()
    """The words of each name of the speakers that it names."""
    is_asker_unknown: bool = False
    """It asks for its asker's own decisions or promises, and we do not know who that is."""
    only: Filter = field(default_factory=Filter)
    """The caller's filter, narrowed by its period and its titles."""
    scope: str | None = None
    """A sentence that tells of that narrowing."""

    @property
    def occasion(self) -> str:
        """What it calls the talk."""
        return next((word for word in words(self.text) if word in _OCCASIONS), "discussion")

    @property
    def is_broad(self) -> bool:
        return not (self.keywords or self.kinds or self.people)

    def cover(self, held: Collection[str]) -> float:
        """The share of its focus that is among the terms `held`."""
        return sum(weight for term, weight in self.weights.items() if term in held)

    def is_named_in(self, held: Collection[str]) -> bool:
        return not self.keywords or self.cover(held) >= _MOST

    def admits(self, finding: Finding) -> bool:
        """Whether it is of a kind that is wanted, and by or about those who are named."""
        if self.kinds and finding.kind not in self.kinds:
            return False
        if finding.kind == "open" and self.only.speakers is not None and finding.text.endswith('?"'):
            return False  # The filter may have hidden the reply.
        if not self.people:
            return True
        said = f" {' '.join(words(finding.text))} "
        speakers = {tuple(words(source.speaker)) for source in finding.sources}
        return any(name in speakers or f" {' '.join(name)} " in said for name in self.people)


def asked_of(corpus: Corpus, text: str, only: Filter, me: str | None) -> Asked:
    """`corpus` is the view under the caller's filter, `only`."""
    rest, conversations = _without_titles(corpus, " ".join(text.split()))
    period = _period(rest, corpus.today)
    matches = list(_KINDS.finditer(rest))
    wanted = set() if _ALSO_A_SUMMARY.search(rest) else {match.lastgroup for match in matches}
    question = understand(_KINDS.sub(" ", rest), corpus.people, me, corpus.today)
    keywords = frozenset(question.keywords) - _BROAD
    idf = corpus.index.idf(sorted(keywords)) if keywords and corpus.totals.turns else {}
    # A name that nobody has used is the rarest word of all, and no finding has it.
    idf |= dict.fromkeys(sorted((question.proper & keywords) - idf.keys()), 1 + sum(idf.values()))
    if conversations:
        only = replace(only, conversations=tuple(conversations))
    if period:
        since, until = max(only.since or date.min, period.start), min(only.until or date.max, period.end)
        only = replace(only, since=since, until=until)
    return Asked(
        text=text,
        keywords=keywords,
        weights={term: weight / (sum(idf.values()) or 1.0) for term, weight in idf.items()},
        subject=" ".join(
            word for word in rest.replace("?", " ").split() if keywords.intersection(stems(word))
        ),
        kinds=tuple(kind for kind in HEADINGS if kind in wanted),
        people=question.names if question.people and "miss" not in question.known else frozenset(),
        is_asker_unknown=question.asker_unknown and bool(wanted),
        only=only,
        scope=_scope([its.title for key in conversations if (its := corpus.reads.listed(key))], period),
    )


def _period(text: str, today: date | None) -> Period | None:
    """Nothing has been said in days to come, so those are a subject too."""
    dates = [
        each
        for each in find_ranges(text, today, "past")
        if not _OF_A_SUBJECT.search(text, max(each.start - 20, 0), each.start)
    ]
    period = period_of(dates)
    return period if period and today and period.start <= today else None


def _without_titles(corpus: Corpus, text: str) -> tuple[str, list[str]]:
    """`text` without the titles by which it calls conversations, and their keys."""
    found: list[str] = []
    for cue in reversed(list(islice(_BEFORE_A_TITLE.finditer(text), _TITLES_TRIED))):
        for end in reversed(list(_ends(text, cue.end()))):
            if keys := _called(corpus, text[cue.end() : end], is_summed_up=bool(cue["summing"])):
                text, found = f"{text[: cue.end()]} {text[end:]}", [*keys, *found]
                break
    return text, list(dict.fromkeys(found))


def _ends(text: str, start: int) -> Iterator[int]:
    for _ in range(_TITLE_WORDS):
        if not (word := _TITLE_WORD.match(text, start)):
            return
        yield (start := word.end())


def _called(corpus: Corpus, phrase: str, *, is_summed_up: bool) -> list[str]:
    """Those whose title is `phrase`, or mostly so. "In general" is no channel, but "in #general" is."""
    wanted = stems(phrase)
    is_marked = "#" in phrase or wanted[-1:] == ["channel"]
    titled = corpus.titles.among(wanted)
    unknown = set(wanted) - titled.terms - {"channel", "chat", "meet", "call", "convers"}
    if unknown or not titled.conversations or (_BROAD.issuperset(wanted) and not is_marked):
        return []
    best = max(titled.conversations.values())
    if best <= 1 / 2 and not (is_summed_up or is_marked):
        return []
    return sorted(key for key, share in titled.conversations.items() if share == best)


def _scope(titles: list[str], period: Period | None) -> str | None:
    when = period and Range(start=period.start, end=period.end)
    return (
        f"Narrowed to {', '.join(map(str, filter(None, [listed(sorted(titles), _TITLES_NAMED), when])))}."
        if titles or when
        else None
    )
