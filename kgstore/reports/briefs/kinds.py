"""Tells decisions, promises and open matters from other sentences, by their English wording."""

import regex

from kgstore.language.lexicon import one_of
from kgstore.language.sentences import is_question, sentences
from kgstore.language.terms import terms
from kgstore.reports.model import Kind
from kgstore.wordlists import sections

_WORDS = sections("reports/briefs/kinds")
_ANY = {name: one_of(words) for name, words in _WORDS.items()}
_ANY["adverbs?"] = rf"(?:{_ANY['adverbs']} ){{0,2}}"
_ANY["any_tasks"] = one_of(_WORDS["tasks"] | _WORDS["light_tasks"])
_ANY["name"] = rf"(?!{_ANY['not_people']})(?:@[\w.-]++|\p{{Lu}}\p{{Ll}}++(?: \p{{Lu}}\p{{Ll}}++)?)"


def _pattern(*alternatives: str) -> regex.Pattern[str]:
    """In an alternative, <tasks> stands for any word under that heading in `data/kinds.txt`."""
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
_FEW_TERMS, _SHORT_REPLY_WORDS = 2, 12
_OPENING_CHARACTERS = 200
"""A reply assents or accepts this early, if it does at all."""


def kind_of(sentence: str, *, aloud: bool = False) -> Kind:
    """Goes by the wording alone. What is said `aloud` is a promise only with a task or a deadline."""
    text = _plain(sentence)
    if is_question(text):
        return "point"
    if _UNSETTLED.search(text):
        return "open"
    patterns: dict[Kind, regex.Pattern[str]] = {
        "decision": _DECISION,
        "promise": _SPOKEN_PROMISE if aloud else _PROMISE,
    }
    for kind, pattern in patterns.items():
        if (match := pattern.search(text)) and not _DOUBT.search(text, endpos=match.end()):
            return kind
    return "point"


def is_vague(promise: str) -> bool:
    """Whether the promise leaves out what is to be done, as "I'll take a look tomorrow" does."""
    text = _plain(promise)
    if not (match := _PROMISE.search(text)):
        return False
    _verb, _, rest = _CLAUSE_END.split(text[match.end() :].strip())[0].partition(" ")
    return _NO_OBJECT.issuperset(terms(rest))


def settled_by(reply: str, sentence: str, *, is_last: bool) -> tuple[Kind, str] | None:
    """If `reply` turns `sentence` into a decision or a promise, that kind and the words that do so."""
    text, opening = _plain(sentence), _plain(reply[:_OPENING_CHARACTERS])
    if _PROPOSAL.search(text) and _ASSENT.match(opening):
        return "decision", sentences(opening)[0]
    is_request = _REQUEST.search(text)
    # An offer of help follows a report of trouble too. After thanks, it only takes up some advice.
    if is_request or (is_last and len(terms(text)) > _FEW_TERMS and "thank" not in opening.lower()):
        first_two = sentences(opening)[:2]
        for count, offer in enumerate(first_two, 1):
            if kind_of(offer) == "promise":
                words = " ".join(first_two[:count])
                is_short = words.count(" ") < _SHORT_REPLY_WORDS
                return ("promise", words) if is_short and is_vague(offer) else None
        if is_request and _ACCEPTANCE.match(opening):
            return "promise", first_two[0]
    return None


def _plain(text: str) -> str:
    return text.replace("’", "'")
