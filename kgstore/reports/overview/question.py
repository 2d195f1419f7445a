"""Parses the question of an overview: which kinds of finding it wants, on what, by whom, where and when."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

import regex

from kgstore.index import Filter
from kgstore.language.lexicon import one_of
from kgstore.language.ranges import Range, find_ranges, period_of
from kgstore.language.terms import stems, terms, words
from kgstore.model import Period
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import HAPPENING, IDLE, TELLING
from kgstore.recall.understand import understand
from kgstore.reports.model import HEADINGS, Finding, Kind
from kgstore.reports.phrasing import listed
from kgstore.wordlists import entries, sections

_BROAD_TERMS = (TELLING | HAPPENING | IDLE).union(*map(terms, entries("reports/overview/broad_words")))
_OCCASIONS = frozenset({"meeting", "call", "chat", "thread", "conversation"})
_MIN_COVER = 0.6
"""A text that has a smaller share of the keywords, by weight, is about something else."""
_KIND_WORDS = sections("reports/overview/asking")
_KINDS = regex.compile(
    r"(?<!\b(?i:about|regarding) (?:the )?)(?:"
    + "|".join(rf"(?P<{kind}>{one_of(_KIND_WORDS[kind])})" for kind in reversed(_KIND_WORDS))
    + ")"
)
_ALSO_A_SUMMARY = regex.compile(r"\b(?:summar|recap|happen|discuss)\w*+[^?]{0,100}\band\b", regex.IGNORECASE)
_BEFORE_A_TITLE = regex.compile(
    r"\b(?:(?P<summary>summari[sz]e|recap(?: of)?|summary of|sum up)|in|at|during|from) |(?=#\w)",
    regex.IGNORECASE,
)
_TITLE_WORD = regex.compile(r"\s*+[^\s,?!]++")
_MAX_TITLE_WORDS, _TITLES_TRIED, _TITLES_NAMED = 12, 10, 3
_BEFORE_A_SUBJECT = regex.compile(r"\b(?:about|for|by|due|regarding) (?:the )?$", regex.IGNORECASE)
"""A date after one of these words is what was talked of, and not when."""


@dataclass(frozen=True)
class OverviewQuestion:
    text: str
    keywords: frozenset[str]
    """The terms that narrow the question down. "What has the team been working on?" has none."""
    weights: Mapping[str, float]
    """The IDF of each keyword that the view has or that is a name, scaled to sum to 1."""
    subject: str
    """The words of the question that have keywords."""
    kinds: tuple[Kind, ...]
    """The kinds of finding that are wanted. With none, all are."""
    people: frozenset[tuple[str, ...]]
    """The names of the speakers that the question is about, each as its words."""
    is_asker_unknown: bool
    """The question is about the asker's own decisions or promises, and we do not know who that is."""
    filter: Filter
    """The caller's filter, narrowed by the period and the titles in the question."""
    scope: str | None
    """A sentence that tells the user of that narrowing."""

    @property
    def occasion(self) -> str:
        """What the question calls the talk, such as "meeting"."""
        return next((word for word in words(self.text) if word in _OCCASIONS), "discussion")

    @property
    def is_broad(self) -> bool:
        return not (self.keywords or self.kinds or self.people)

    def cover(self, text_terms: Collection[str]) -> float:
        """The share of the keywords, by weight, that are among `text_terms`."""
        return sum(weight for term, weight in self.weights.items() if term in text_terms)

    def is_covered_by(self, text_terms: Collection[str]) -> bool:
        return not self.keywords or self.cover(text_terms) >= _MIN_COVER

    def admits(self, finding: Finding) -> bool:
        """Whether the finding is of a kind that is wanted, and is by or about the people who are named."""
        if self.kinds and finding.kind not in self.kinds:
            return False
        if finding.kind == "open" and self.filter.speakers is not None and finding.text.endswith('?"'):
            return False  # The filter may have hidden the reply.
        if not self.people:
            return True
        text = f" {' '.join(words(finding.text))} "
        speakers = {tuple(words(source.speaker)) for source in finding.sources}
        return any(name in speakers or f" {' '.join(name)} " in text for name in self.people)


def parse_question(text: str, corpus: Corpus, me: str | None) -> OverviewQuestion:
    """`corpus` is the view under the caller's filter."""
    rest, conversations = _without_titles(corpus, " ".join(text.split()))
    period = _period(rest, corpus.today)
    kinds = set() if _ALSO_A_SUMMARY.search(rest) else {match.lastgroup for match in _KINDS.finditer(rest)}
    question = understand(_KINDS.sub(" ", rest), corpus.people, me, corpus.today)
    keywords = frozenset(question.keywords) - _BROAD_TERMS
    idf = corpus.index.bm25_idf(sorted(keywords)) if keywords and corpus.totals.turns else {}
    # A name that nobody has used is the rarest word of all, and no finding has it.
    idf |= dict.fromkeys(sorted((question.proper & keywords) - idf.keys()), 1 + sum(idf.values()))
    only = corpus.reads.filter
    if conversations:
        only = replace(only, conversations=tuple(conversations))
    if period:
        since, until = max(only.since or date.min, period.start), min(only.until or date.max, period.end)
        only = replace(only, since=since, until=until)
    return OverviewQuestion(
        text=text,
        keywords=keywords,
        weights={term: weight / (sum(idf.values()) or 1.0) for term, weight in idf.items()},
        subject=" ".join(
            word for word in rest.replace("?", " ").split() if keywords.intersection(stems(word))
        ),
        kinds=tuple(kind for kind in HEADINGS if kind in kinds),
        people=question.names if question.people and "miss" not in question.known else frozenset(),
        is_asker_unknown=question.asker_unknown and bool(kinds),
        filter=only,
        scope=_scope([entry.title for key in conversations if (entry := corpus.reads.listed(key))], period),
    )


def _period(text: str, today: date | None) -> Period | None:
    """The period that the question narrows to. Nothing has been said in days to come, so they are not one."""
    ranges = [
        days
        for days in find_ranges(text, today, "past")
        if not _BEFORE_A_SUBJECT.search(text, max(days.start - 20, 0), days.start)
    ]
    period = period_of(ranges)
    return period if period and today and period.start <= today else None


def _without_titles(corpus: Corpus, text: str) -> tuple[str, list[str]]:
    """`text` without the titles of conversations, and the keys of those conversations."""
    conversations: list[str] = []
    for cue in reversed(list(islice(_BEFORE_A_TITLE.finditer(text), _TITLES_TRIED))):
        for end in reversed(list(_word_ends(text, cue.end()))):
            if keys := _titled(corpus, text[cue.end() : end], wants_summary=bool(cue["summary"])):
                text, conversations = f"{text[: cue.end()]} {text[end:]}", [*keys, *conversations]
                break
    return text, list(dict.fromkeys(conversations))


def _word_ends(text: str, start: int) -> Iterator[int]:
    for _ in range(_MAX_TITLE_WORDS):
        if not (word := _TITLE_WORD.match(text, start)):
            return
        yield (start := word.end())


def _titled(corpus: Corpus, phrase: str, *, wants_summary: bool) -> list[str]:
    """The conversations whose title is mostly `phrase`. "In general" is no channel, but "in #general" is."""
    wanted = stems(phrase)
    is_marked = "#" in phrase or wanted[-1:] == ["channel"]
    titled = corpus.index.title_matches(wanted)
    unknown = set(wanted) - titled.terms - {"channel", "chat", "meet", "call", "convers"}
    if unknown or not titled.conversations or (_BROAD_TERMS.issuperset(wanted) and not is_marked):
        return []
    best = max(titled.conversations.values())
    if best <= 1 / 2 and not (wants_summary or is_marked):
        return []
    return sorted(key for key, share in titled.conversations.items() if share == best)


def _scope(titles: list[str], period: Period | None) -> str | None:
    limits = [listed(sorted(titles), _TITLES_NAMED)] if titles else []
    if period:
        limits.append(str(Range(start=period.start, end=period.end)))
    return f"Narrowed to {', '.join(limits)}." if limits else None
