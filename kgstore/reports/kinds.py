"""Tells decisions, promises and open matters from other sentences, by their English wording."""

import regex

from kgstore.language.lexicon import one_of
from kgstore.language.sentences import is_question, sentences
from kgstore.language.terms import terms
from kgstore.reports.model import Kind
from kgstore.wordlists import sections

_WORDS = sections("reports/kinds")
_ANY = {name: one_of(words) for name, words in _WORDS.items()}
_ANY["adverbs?"] = rf"(?:{_ANY['adverbs']} ){{0,2}}"
_ANY["any_tasks"] = one_of(_WORDS["tasks"] | _WORDS["light_tasks"])
_ANY["name"] = rf"(?!{_ANY['not_people']})(?:@[\w.-]++|\p{{Lu}}\p{{Ll}}++(?: \p{{Lu}}\p{{Ll}}++)?)"


def _pattern(*alternatives: str) -> regex.Pattern[str]:
    """In them, <tasks> stands for any word of that list."""
    return regex.compile(regex.sub(r"<([a-z_?]+)>", lambda name: _ANY[name[1]], "|".join(alternatives)))


_DOUBT = _pattern("<doubts>")
_DECISION = _pattern(
    r"(?:^|(?<!<framing> )(?:<deciders>|<name>)(?:'ve| have| has)? <adverbs?>)"
    r"<decided>(?=:? \w)(?! by\b| (?:that|it) already)",
    r"\b(?i:we(?:(?:'re| are)(?: gonna| going to)?|'ll| will| shall)?|let's) "
    r"<adverbs?><choosing>(?! and\b)",
    r"^<decision_labels> ?[:-]",
    "<decisions>",
)
_PROPOSAL = _pattern(r"(?:^|, )<proposals> (?!<adverbs?><idle>)")
_ASSENT = _pattern(r"(?i:(?:yes|yeah|yep|ok|okay)\W+)?(?:<assents>|\+1|👍)(?!,? but\b)")
_SPOKEN_PROMISES = (
    r"(?<=^|[,;:.!-] |<joining> )<promising> <adverbs?>(?!<idle>)(?=<tasks>|.{0,300}<deadlines>)",
    r"(?:^|, |\band )<name>(?:,? you(?:'ll| will)| will| is going to| is gonna) <adverbs?>(?=<any_tasks>)",
    r"\b(?i:i can|we(?:'ll| will)) <adverbs?>(?=<any_tasks>.{0,300}<deadlines>)",
    r"^<promise_labels>(?: for [^:]{1,40})? ?[:-]",
)
_SPOKEN_PROMISE = _pattern(*_SPOKEN_PROMISES)
_PROMISE = _pattern(
    *_SPOKEN_PROMISES,
    r"(?<=[,;:.!-] |<joining> )<promising> <adverbs?>(?!<idle>)(?=<light_tasks>)",
    r"^(?:\w++,? )?<promising> <adverbs?>(?!<adverbs>|<idle>)(?=\w)",
)
_REQUEST = _pattern(
    r"\b(?i:(?:can|could|will|would) (?:you|someone|somebody|anyone) (?:please )?)<any_tasks>"
)
_ACCEPTANCE = _pattern(r"(?i:(?:yes|yeah|yep|ok|okay)\W+)?<acceptances>(?!,? (?:but|not)\b)")
_UNSETTLED = _pattern("<unsettled>")
_CLAUSE_END = regex.compile(r"[,;!]| - | and | if ")
_NO_OBJECT = frozenset(terms(" ".join(_WORDS["deadlines"] | _WORDS["adverbs"] | _WORDS["loose"])))
_FEW, _SHORT_REPLY = 2, 12
_OPENING = 200
"""Characters of a reply in which it assents or accepts, if at all."""


def kind_of(sentence: str, *, aloud: bool = False) -> Kind:
    """By its own words. What is said `aloud` is a promise only if it names a task or a deadline."""
    text = _plain(sentence)
    if is_question(text):
        return "point"
    if _UNSETTLED.search(text):
        return "open"
    said: dict[Kind, regex.Pattern[str]] = {
        "decision": _DECISION,
        "promise": _SPOKEN_PROMISE if aloud else _PROMISE,
    }
    for kind, pattern in said.items():
        if (match := pattern.search(text)) and not _DOUBT.search(text, endpos=match.end()):
            return kind
    return "point"


def is_vague(promise: str) -> bool:
    """Whether it leaves to what came before what is to be done: "I'll take a look tomorrow"."""
    text = _plain(promise)
    if not (match := _PROMISE.search(text)):
        return False
    _verb, _, rest = _CLAUSE_END.split(text[match.end() :].strip())[0].partition(" ")
    return _NO_OBJECT.issuperset(terms(rest))


def settled_by(reply: str, sentence: str, *, is_last: bool) -> tuple[Kind, str] | None:
    """What `reply` makes of a sentence of the turn before it, and the words with which it does."""
    text, opening = _plain(sentence), _plain(reply[:_OPENING])
    if _PROPOSAL.search(text) and _ASSENT.match(opening):
        return "decision", sentences(opening)[0]
    is_request = _REQUEST.search(text)
    # An offer of help follows a report of trouble too. After thanks, it only takes up some advice.
    if is_request or (is_last and len(terms(text)) > _FEW and "thank" not in opening.lower()):
        said = sentences(opening)[:2]
        for count, each in enumerate(said, 1):
            if kind_of(each) == "promise":
                words = " ".join(said[:count])
                return ("promise", words) if is_vague(each) and words.count(" ") < _SHORT_REPLY else None
        if is_request and _ACCEPTANCE.match(opening):
            return "promise", said[0]
    return None


def _plain(text: str) -> str:
    return text.replace("’", "'")
