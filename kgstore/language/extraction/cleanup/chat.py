"""Rewrites chat style, and the shorthand of minutes, as the standard English that the parser knows."""

from collections.abc import Callable, Collection

import regex

from kgstore.language.lexicon import CHAT, NAMES, OPINIONS, VERBS, WORDS, one_of
from kgstore.language.terms import STOP_WORDS

_NAME = r"@?(?P<name>\p{Lu}\p{Ll}+|(?<=@)\w[\w.-]*+)"
_YOU = r"(?i:you|your|u)\b"
_SUBJECT = one_of(CHAT["subjects"])
_GREETING = rf"{one_of(CHAT['greetings'])},?\ "
_VOCATIVE = regex.compile(
    rf"^{_GREETING}{_NAME}(?: \p{{Lu}}\p{{Ll}}+(?=,))?(?:[,!.]+ ?|$)"
    rf"|^{_NAME}[,:] (?={_YOU})"
)
_NO_SURNAME = one_of(
    STOP_WORDS | NAMES["function_words"] | CHAT["not_names"] | CHAT["openers"] | VERBS["subjectless"]
)
_SURNAME = rf"(?!{_NO_SURNAME})\p{{Lu}}\p{{Ll}}++(?=[,:]|\ (?:@|\p{{Lu}}|{_NO_SURNAME}))"
_THEIR_VERB = rf"""
      (?:is|was|has|had|will|can|should|and|just|also|now)\ (?!(?:{_SUBJECT}|a|the|any)\b)
    | (?:\w+ed|{one_of(VERBS["subjectless"])})\ (?!(?:in|on|by|it|that|this|I|you)\b)
    | {one_of(VERBS["biographical"], "s")}\ (?!for\ me|fine|well|now)
"""
_HANDLES = regex.compile(
    rf"""^(?:{_GREETING})?
    (?: @(?P<name>\w[\w.-]*+(?:\ {_SURNAME})?)(?!') (?:,?\ (?:and\ )?(?=@))? )++
    (?: [,:!.]++\ ? | $ | \ -\  | \ (?!{_THEIR_VERB}) )""",
    regex.VERBOSE,
)
"""An @name that opens a sentence is addressed, unless it is the subject of the verb that follows."""
_SET_OFF = regex.compile(rf"^{_NAME}(?:, |[!.]*$)|, {_NAME}(?=[!.?]|$|, (?!and |or |\p{{Lu}}\p{{Ll}}))")
_OPENERS = regex.compile(
    rf"^(?:{one_of(CHAT['openers'])}(?:[,!:]| -)? "
    r"|(?i:well|no|sure|man|thanks|by the way|speaking of [^,]{1,60}|(?:mr\.?|madam) ?(?:chair|speaker)), )+"
)
_CLOSERS = regex.compile(rf",? {one_of(CHAT['closers'])}(?=[.!]*+$)")
_SPELLINGS = dict(entry.split("=") for entry in CHAT["spellings"])
_TYPED = regex.compile(rf"(?<![\w.'/-])(?!U\b){one_of(_SPELLINGS)}(?!\.\w)")
_FIRST_VERB = regex.compile(
    rf"(?:(?:{one_of(CHAT['adverbs'])}|(?i:yesterday|today|last \w+)[,:]?) )*+"
    r"(?P<verb>[A-Za-z][a-z']+) (?!(?i:by|is|and|I|you|u|we|he|she|they|there)\b)"
)
_FINITE = regex.compile(
    rf"(?:(?!,| (?:and|but|so|because|that|which|who) ).)*?{one_of(CHAT['finite_verbs'])}"
)
# "Was it far" asks, "Love the hat" flatters, and "Been a long week" has lost an "it".
_NOT_ABOUT_SPEAKER = regex.compile(
    rf"(?i:(?:was|did|been) (?:it|that|this|the|your)\b|gonna be\b|love the\b)"
    rf"|(?i:was|been) (?:{one_of(WORDS['intensifiers'])} )?{one_of(OPINIONS | {'a', 'an', 'ages'})}"
)
_DROPPED_G = regex.compile(r"(?<=\w\win)'(?!\w)")
_AUXILIARY_OF = {"been": "I've", "gonna": "I'm"} | dict.fromkeys(VERBS["states"] | VERBS["ongoing"], "I'm")

_DECISION = r"^(?i:(?:final )?decision|decided|agreed): "
# "Decision: use Redis" becomes "We decided to use Redis".
_SHORTHAND: dict[str, str | Callable[[regex.Match[str]], str]] = {
    rf"{_DECISION}(?i:we|I)(?:'ll| will|'re going to)": "We decided to",
    rf"{_DECISION}(?:to )?({one_of(VERBS['deciding'])})": lambda verb: f"We decided to {verb[1].lower()}",
    _DECISION: "We decided that ",
    r"^(?i:it was|it's been|it has been) (decided|agreed)\b": r"We \1",
    r"^(?i:the|our) (?:final )?decision (?:is|was) (to|that)\b": r"We decided \1",
    r"^(?i:let's|we'll|we will|we're going to) (?:go (?:with|for)|stick with|settle on)\b": "We decided on",
    r"^(?i:we're|we are) going with\b": "We decided on",
    r"^(?i:action(?: items?)?|todo|next steps?): @?(\p{Lu}\w+(?: \p{Lu}\w+)?) (?:to|will)\b": r"\1 will",
    rf"^(?i:now |already )?({one_of(VERBS['delivered'])}) (?=in |by |with )": (
        lambda verb: f"It was {verb[1].lower()} "
    ),
}
_EXPANSIONS = [(regex.compile(pattern), replacement) for pattern, replacement in _SHORTHAND.items()]


def without_vocative(sentence: str, speakers: Collection[str]) -> tuple[str, str | None]:
    """Removes the name of the person that `sentence` addresses, and returns that name too.

    A name that is only set off by commas counts when it is a speaker's, or short for one.
    """
    if handles := _HANDLES.match(sentence):
        first, *others = handles.captures("name")
        return sentence[handles.end() :], None if others else _speaker_called(first, speakers) or first
    for match in _SET_OFF.finditer(sentence):
        if speaker := _speaker_called(match["name"], speakers):
            return (sentence[: match.start()] + sentence[match.end() :]).strip(), speaker
    if (opening := _VOCATIVE.match(sentence)) and not _is_filler(name := opening["name"]):
        return sentence[opening.end() :], _speaker_called(name, speakers) or name
    return sentence, None


def normalized(sentence: str) -> str:
    """`sentence` without fillers, in standard spelling, and with the subject that it dropped."""
    sentence = _CLOSERS.sub("", _OPENERS.sub("", _DROPPED_G.sub("g", sentence)))
    for pattern, replacement in _EXPANSIONS:
        sentence = pattern.sub(replacement, sentence)
    return _TYPED.sub(lambda typed: _SPELLINGS[typed[0].lower()], _with_subject(sentence))


def _is_filler(word: str) -> bool:
    word = word.lower()
    return (word.endswith("ly") and len(word) > 8) or word in CHAT["not_names"] | CHAT["openers"]


def _speaker_called(name: str, speakers: Collection[str]) -> str | None:
    fitting = [speaker for speaker in speakers if speaker.casefold().startswith(name.casefold())]
    return fitting[0] if len(name) > 1 and len(fitting) == 1 and not _is_filler(name) else None


def _with_subject(sentence: str) -> str:
    """Restores a dropped "I": "Went to the gym" becomes "I went to the gym"."""
    opening = _FIRST_VERB.match(sentence)
    if opening is None or _NOT_ABOUT_SPEAKER.match(sentence):
        return sentence
    verb = opening["verb"].lower()
    is_participle = verb in VERBS["ongoing"] or (verb.endswith("ed") and verb not in VERBS["not_past"])
    is_only_verb = is_participle and not _FINITE.match(sentence)  # Unlike "Failed builds are rerun".
    if not (is_only_verb or verb in VERBS["subjectless"] | VERBS["states"]):
        return sentence
    adverbs = sentence[: opening.start("verb")].lower().replace(":", ",")
    return f"{adverbs}{_AUXILIARY_OF.get(verb, 'I')} {verb}{sentence[opening.end('verb') :]}"
