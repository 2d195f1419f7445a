"""Collects a turn's mentions. It errs on the side of more: which ones matter is judged at read time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import get_args

import regex

from kgstore.language.extraction import CONTEXT, CONTEXT_CHARACTERS, Mention
from kgstore.language.extraction.cleanup.markup import MAX_CHARACTERS, blocks
from kgstore.language.extraction.mentions import patterns
from kgstore.language.extraction.mentions.nouns import HEADING, NounFinder
from kgstore.language.extraction.mentions.patterns import Occurrence
from kgstore.language.extraction.parsing.dictionary import Dictionary
from kgstore.language.extraction.parsing.syntax import ParsedSentence
from kgstore.language.identifiers import node_name
from kgstore.model import MentionKind, Turn

MAX_MENTIONS = 1_000
"""For one turn."""
_TOPICS, _CHARACTERS_PER_TOPIC = 40, 200
"""A turn keeps its most frequent topics: this many, plus one for each so many characters."""
_AS_A_NAME = regex.compile(r"\p{Lu}(?<=[\p{Ll},] .)\p{Ll}{2,}+\b|`\K\p{L}{3,}+(?=`)")
_LINE = regex.compile(r".+")
_KINDS = get_args(MentionKind)


def find_mentions(
    turn: Turn, context: Sequence[Turn], parsed: Sequence[ParsedSentence], dictionary: Dictionary
) -> list[Mention]:
    """`parsed` holds the turn's sentences that were parsed. Other text is judged by the dictionary."""
    text = turn.text[:MAX_CHARACTERS]
    names = _names(text).union(*(_earlier_names(earlier.text[:CONTEXT_CHARACTERS]) for earlier in context))
    speakers = {recent.speaker.lower() for recent in (turn, *context) if recent.role == "person"}
    people = speakers | {speaker.partition(" ")[0] for speaker in speakers}
    finder = NounFinder(dictionary, parsed, names, people)
    mentions = [
        mention
        for mention in _merged([*_occurrences(text, finder), *patterns.identifiers(text)])
        if mention.times or dictionary.can_be_noun(mention.wording.lower())
    ]
    topics = [mention for mention in mentions if mention.kind == "topic"]
    topics.sort(key=lambda topic: -topic.times)
    dropped = set(topics[_TOPICS + len(text) // _CHARACTERS_PER_TOPIC :])
    return [mention for mention in mentions if mention not in dropped][:MAX_MENTIONS]


def with_ends(mentions: list[Mention], turn: Turn, ends: Iterable[str]) -> list[Mention]:
    """Adds subjects and values that the rules did not find themselves, except for the turn's speaker."""
    by_name = {node_name(mention.wording): mention for mention in mentions}
    for end in ends:
        if len(end) <= patterns.MAX_NAME and (name := node_name(end)) != node_name(turn.speaker):
            known = by_name.get(name) or Mention(end, "topic" if end.islower() else "thing")
            by_name[name] = known._replace(times=known.times or 1)
    return list(by_name.values())[:MAX_MENTIONS]


def _names(text: str) -> frozenset[str]:
    """The words that `text` writes as a name, in lower case."""
    return frozenset(name.lower() for name in _AS_A_NAME.findall(HEADING.sub("", text)))


# Each turn is context for several in a row.
_earlier_names = lru_cache(2 * CONTEXT)(_names)


def _occurrences(text: str, finder: NounFinder) -> Iterator[Occurrence]:
    for start, block, is_code in blocks(text):
        marked, rest = patterns.marked(block, start)
        if is_code:
            yield from (occurrence for occurrence in marked if occurrence.kind == "link")
            yield from patterns.imported(block, start)
            continue
        yield from marked
        for line in _LINE.finditer(rest):
            yield from finder.occurrences(line[0], start + line.start())


def _merged(occurrences: Iterable[Occurrence]) -> Iterator[Mention]:
    """One mention for each name, with the kind and wording of its first occurrence of the best kind."""
    by_name: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for occurrence in sorted(occurrences, key=lambda occurrence: occurrence.start):
        by_name[node_name(occurrence.wording)].append(occurrence)
    for same in by_name.values():
        best = min(same, key=lambda occurrence: (occurrence.is_part, _KINDS.index(occurrence.kind)))
        starts = {occurrence.start for occurrence in same if not occurrence.is_part}
        yield Mention(best.wording, best.kind, len(starts))
