"""How a turn uses a word as somebody's name. Patterns, not a parser, since they also run for a question."""

from collections.abc import Collection, Iterable
from functools import cache

import regex

from kgstore.language.lexicon import CHAT, ROLES, WORDS, one_of
from kgstore.language.sentences import sentences
from kgstore.language.terms import fold

_NAME = r"(?P<name>\p{L}[\p{L}\p{M}]+)(?![\w'’-])"
_END = r"\s*(?:$|[^\w\s])"
_OPENING = rf"^\W*(?:{one_of(CHAT['openers'])}\W+)*"
_GREETING = (
    r"(?:hey|hi|hiya|hello|dear|thanks(?: a lot| so much| again)?|thank you(?: so much)?|thx|cheers|sorry|bye"
    r"|(?:good )?(?:morning|night)|congrats|congratulations|welcome(?: back)?|happy birthday|good luck"
    r"|well done|(?:good|great|nice) (?:job|work)|take care|see you)"
)
_TO_YOU = r"(?:(?:can|could|would|will|do|did|are|have) you|you|your|how|what|please|thanks)\b"
_CALLERS = r"(?:you can|you may|please|just|feel free to|every(?:one|body)|(?:most )?people|(?:my )?friends)"


# Compiled on first use: most views have no nickname to check.
CLAIMS = (
    rf"(?:{_OPENING}|\b(?:i'm|i am|my name is|my name's) [^,:]{{1,40}}?(?:,|, but| but| and| -) )"
    rf"(?:(?:{_CALLERS} )*calls? me|i go by|my nickname is) {_NAME}"
    rf"(?!,? but\b|\?)(?:{_END}| (?:for short|please|btw|though|now|here)\b)",
)
ADDRESSES = (
    rf"{_OPENING}{_GREETING},? @?{_NAME}(?:{_END}| for\b| {_TO_YOU})",
    rf"{_OPENING}{_NAME}[,:] {_TO_YOU}",
    rf"^@{_NAME}",
    rf"{one_of(WORDS['praise'])}, {_NAME}\s*[.!]*$",
)
OBJECTIONS = (
    rf"\b(?:my|our|his|her|their|your|\w+'s) (?:\w+ ){{0,2}}{one_of(ROLES)}(?:'s name is|,| is)? {_NAME}",
    rf"\b{one_of(ROLES | WORDS['people'])},? (?:is )?(?:named|called) {_NAME}",
    rf"\b{_NAME}(?: is|,) (?:my|our|his|her|their) (?:\w+ )?{one_of(ROLES - {'friend', 'buddy', 'pal'})}",
    rf"\b(?:don't|do not|never|stop|nobody|no one) call(?:s|ing)? me {_NAME}",
)
_QUOTED = regex.compile(r"[\"“]([^\"“”]*)[\"”]")
_LETTERS = regex.compile(r"\p{L}+")
_CLAIMING = ("call me", "calls me", "i go by", "my nickname")
_OBJECTING = frozenset(
    word for each in (*ROLES, *WORDS["people"], "call calls calling") for word in _LETTERS.findall(each)
)
"""A sentence without one of these objects to no name, which spares most of them the patterns."""


def nicknames_in(text: str) -> list[str]:
    """The folded words that `text` claims, addresses or objects to as a name. With a claim, also ""."""
    said, lowered = own_sentences(text), text.lower()
    claimed = found_by(CLAIMS, said) if any(phrase in lowered for phrase in _CLAIMING) else []
    objecting = [each for each in said if not _OBJECTING.isdisjoint(_LETTERS.findall(each.lower()))]
    names = [*claimed, *found_by(ADDRESSES, said), *found_by(OBJECTIONS, objecting)]
    return sorted({*map(fold, names), *[""][: len(claimed)]})


def found_by(patterns: Iterable[str], said: Collection[str]) -> list[str]:
    return [match["name"] for rule in patterns for each in said for match in _pattern(rule).finditer(each)]


@cache
def _pattern(rule: str) -> regex.Pattern[str]:
    return regex.compile(rule, regex.IGNORECASE)


def own_sentences(text: str) -> list[str]:
    """Those of `text`, less what it quotes. One word in quotes is only a name: call me "Mel"."""
    unquoted = _QUOTED.sub(lambda match: match[1] if " " not in match[1] else "…", text.replace("’", "'"))
    return sentences("\n".join(line for line in unquoted.splitlines() if not line.startswith(">")))
