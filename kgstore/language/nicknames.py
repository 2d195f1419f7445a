"""Finds evidence about nicknames in a turn. It uses patterns, not the parser, as it also runs at read time.

A speaker claims a nickname ("Call me Mel"), addresses somebody by it ("Thanks, Mel!"), or objects to it,
which means any sign that it is not a speaker's name ("my dog Mel", "Don't call me Mel").
"""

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
# Every claim or objection has one of these, so most sentences skip the slower patterns.
_CLAIM_CUES = ("call me", "calls me", "i go by", "my nickname")
_OBJECTION_CUES = frozenset(_LETTERS.findall(" ".join([*ROLES, *WORDS["people"], "call calls calling"])))


def nicknames_in(text: str) -> list[str]:
    """The folded names that `text` claims, addresses or objects to, and "" if it has any claim."""
    unquoted, lowered = unquoted_sentences(text), text.lower()
    claimed = matched_names(CLAIMS, unquoted) if any(cue in lowered for cue in _CLAIM_CUES) else []
    cued = [sentence for sentence in unquoted if _OBJECTION_CUES & set(_LETTERS.findall(sentence.lower()))]
    names = [*claimed, *matched_names(ADDRESSES, unquoted), *matched_names(OBJECTIONS, cued)]
    return sorted({*map(fold, names), *([""] if claimed else [])})


def matched_names(rules: Iterable[str], texts: Collection[str]) -> list[str]:
    return [match["name"] for rule in rules for text in texts for match in _pattern(rule).finditer(text)]


@cache
def _pattern(rule: str) -> regex.Pattern[str]:
    return regex.compile(rule, regex.IGNORECASE)


def unquoted_sentences(text: str) -> list[str]:
    """The sentences of `text` without quotations. A single quoted word stays, as in: call me "Mel"."""
    unquoted = _QUOTED.sub(lambda match: match[1] if " " not in match[1] else "…", text.replace("’", "'"))
    return sentences("\n".join(line for line in unquoted.splitlines() if not line.startswith(">")))
