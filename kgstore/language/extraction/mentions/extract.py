"""All that a turn names. It links generously: which names matter is judged at read time, inside a view."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import get_args

import regex

from kgstore.language.extraction import CONTEXT, Mention
from kgstore.language.extraction.cleanup.markup import MAX_CHARACTERS, blocks
from kgstore.language.extraction.mentions import patterns
from kgstore.language.extraction.mentions.nouns import HEADING, Hints, NounFinder
from kgstore.language.extraction.mentions.patterns import Use
from kgstore.language.extraction.parsing.dictionary import Dictionary
from kgstore.language.extraction.parsing.syntax import Sentence
from kgstore.language.terms import fold
from kgstore.model import Assertion, MentionKind, Turn

MAX_MENTIONS = 1_000
"""For one turn."""
_TOPICS, _CHARACTERS_A_TOPIC = 40, 200
"""A long turn keeps only so many of its topics, those that it repeats most, and one more for each so much."""
_LOOKING_BACK = 2_000
"""Characters of each earlier turn in which names are looked for."""
_AS_A_NAME = regex.compile(r"\p{Lu}(?<=[\p{Ll},] .)\p{Ll}{2,}+\b|`\K\p{L}{3,}+(?=`)")
_LINE = regex.compile(r".+")
_KINDS = get_args(MentionKind)


def mentions(
    turn: Turn, context: Sequence[Turn], parsed: Sequence[Sentence], dictionary: Dictionary
) -> list[Mention]:
    """`parsed` are those of its sentences that have been. The rest is judged by the dictionary."""
    text = turn.text[:MAX_CHARACTERS]
    names = _names(text).union(*(_earlier_names(earlier.text[:_LOOKING_BACK]) for earlier in context))
    speakers = {each.speaker.lower() for each in (turn, *context) if each.role == "person"}
    people = speakers | {speaker.partition(" ")[0] for speaker in speakers}
    uses = _uses(text, NounFinder(dictionary, Hints.of(parsed, names, people)))
    found = _merged(sorted([*uses, *patterns.identifiers(text)], key=lambda use: use.start))
    found = [each for each in found if each.times or dictionary.can_be_noun(each.wording.lower())]
    topics = sorted((each for each in found if each.kind == "topic"), key=lambda each: -each.times)
    dropped = set(topics[_TOPICS + len(text) // _CHARACTERS_A_TOPIC :])
    return list(islice((each for each in found if each not in dropped), MAX_MENTIONS))


def with_ends(found: list[Mention], turn: Turn, assertions: Iterable[Assertion]) -> list[Mention]:
    """`found`, and the ends of given assertions, less the speaker: whoever gave them knew its names."""
    named = {fold(each.wording): each for each in found}
    for end in (end for each in assertions for end in (each.subject, each.value)):
        if len(end) <= patterns.MAX_NAME and (name := fold(end)) != fold(turn.speaker):
            known = named.get(name) or Mention(end, "topic" if end.islower() else "thing")
            named[name] = known._replace(times=known.times or 1)
    return list(islice(named.values(), MAX_MENTIONS))


def _names(text: str) -> frozenset[str]:
    """The words that `text` writes as a name, in lower case."""
    return frozenset(name.lower() for name in _AS_A_NAME.findall(HEADING.sub("", text)))


# Each turn is context for several in a row.
_earlier_names = lru_cache(2 * CONTEXT)(_names)


def _uses(text: str, finder: NounFinder) -> Iterator[Use]:
    for start, block, is_code in blocks(text):
        marked, rest = patterns.marked(block, start)
        if is_code:
            yield from (use for use in marked if use.kind == "link")
            yield from patterns.imported(block, start)
            continue
        yield from marked
        for line in _LINE.finditer(rest):
            yield from finder.uses(line[0], start + line.start())


def _merged(uses: Iterable[Use]) -> list[Mention]:
    """Each name has the most specific of its kinds, and its first wording as that."""
    by_name: defaultdict[str, list[Use]] = defaultdict(list)
    for use in uses:
        by_name[fold(use.wording)].append(use)
    found = []
    for same in by_name.values():
        best = min(same, key=lambda use: (use.is_part, _KINDS.index(use.kind)))
        found.append(Mention(best.wording, best.kind, len({use.start for use in same if not use.is_part})))
    return found
