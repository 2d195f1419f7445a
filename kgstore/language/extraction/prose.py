"""Finds the English sentences in a message, among its code, logs, links and markup."""

from collections.abc import Iterable, Iterator

import regex

from kgstore.language.extraction.lexicon import CHAT, FOREIGN, VERBS
from kgstore.language.terms import STOP_WORDS

MAX_CHARACTERS = 20_000
"""How much of a turn is read, not counting its fenced code."""
MAX_SENTENCES = 60
MAX_SENTENCE = 500
"""Characters. A longer run with no full stop is data, or beyond the parser."""


def one_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, whole and in any case."""
    return rf"(?i:\b(?:{'|'.join(map(regex.escape, sorted(words, reverse=True)))})(?![\w-]))"


_FENCE = regex.compile(r"```|~~~")
_NOT_PROSE = regex.compile(
    r"""
      (?:\ {4}|\t)(?!\s*+[-*•]\ )                       # indented code
    | \s*+(?: [>|$] | \#++\  | //                       # quotations, tables, shells, headings, comments
            | \[?[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T\ ][0-9] | \[?[0-9]{2}:[0-9]{2}:[0-9]{2}
            | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b
            | Traceback\ | File\ " | [\w.]*+(?<=Error|Exception): | (?i:error|warning|fatal): )
    """,
    regex.VERBOSE,
)
_URL = r"<?\b(?:https?://|www\.)\S+(?<![.,!?)])"
_CLEANING = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[’‘]", "'"),
        (r"[“”]", '"'),
        (r"^\s*+(?:[-*•+]|[0-9]{1,2}[.)])\s++(?:\[[ xX]\] )?", ""),  # bullets
        (r"\[([^\[\]]{1,200})\]\([^()\s]{1,2000}\)", r"\1"),  # links keep their words
        # One word of code is a name. For more, a pronoun keeps the grammar whole, and is never a value.
        (
            r"`(?:([\w.+#/-]{1,40})(?:\(\))?|[^`]{1,2000})`",
            lambda code: f"`{code[1]}`" if code[1] else "this",
        ),
        (rf"(?<=\b(?:at|to|on|in|from|is|of|see|use|read) ){_URL}", "this"),
        (_URL, "\n"),
        (r"\[[^\[\]]{0,2000}\]|(?<!\w)\([^()]{0,300}\)|~~[^~]{1,300}~~", " "),  # asides
        (r"(?<!\w)(\*{1,3}|_{1,2})(?=\w)([^*_]{1,300})\1(?!\w)", r"\2"),  # emphasis
        (r"(?![©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]", "\n"),
        (r"(?<!\S)(?::[a-z_+-][a-z0-9_+-]{0,40}:|[:;]-?[()DPp]|<3)(?!\w)", "\n"),  # typed emoji
        (r"[\ufe0f\p{Cf}]", ""),
        (r"[^\S\n]+", " "),
        (r" (?=[,.!?](?!\w))", ""),
    ]
]
_SUBJECT = one_of(CHAT["subjects"] | {"my", "our"})
_ASKING = rf"{one_of(CHAT['auxiliaries'])} (?:{_SUBJECT}|(?i:u|your|any\w*)\b)"
_QUESTION_WORD = one_of(CHAT["question_words"])
_CLAUSE_OPENER = (
    rf"(?:\w+(?:ed|'s|'t)\b|{one_of(VERBS['subjectless'] | {'so', 'just', 'and', 'but', 'super'})})"
)
_BREAK = regex.compile(
    rf"""
      \n
    | (?<=[.!?…]"?)(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e|[A-Z])\.)(?<![!?]")\ (?!(?<=[.]"\ )[a-z])
    | ;\  | \.{{3}}
    | (?:\ ?[–—]\ ?|\ --?\ |-\ |:\ )(?<!^\w+ing\ .{{1,200}}(?=that|you))
      (?={_SUBJECT}|{_QUESTION_WORD}|{_ASKING}|{_CLAUSE_OPENER})
    | (?<=^(?:{_CLAUSE_OPENER}|(?:\w+,\ )?{_SUBJECT}).{{10,300}})(?<!(?:said|says|think|guess|mean|know|thought))
      (?:,\ (?:and\ |but\ )?|\ but\ )(?=(?:I|it|we|they|he|she|that's|you)\b)
    | ,\ (?:(?:and|but|so)\ )?(?=(?:how|what)\ about|{_QUESTION_WORD}\ {_ASKING}|{_ASKING}\ \w)
    """,
    regex.VERBOSE,
)
_QUESTION = regex.compile(
    rf"""\?[!?.]*+$|^{_ASKING}|^{_QUESTION_WORD}(?:'s|\ {one_of(CHAT["auxiliaries"])})|^(?i:what\ an?|how)\b""",
    regex.VERBOSE,
)
_CONDITION = regex.compile(rf"{one_of(CHAT['conditions'])}|(?i:\b(?:as long as|in case|just kidding)\b)")
_CODE = regex.compile(r"[{}=<>|\\]|::|\w\(")
_WORD = regex.compile(r"\p{L}+(?:'\p{L}+)?")
_LATIN = regex.compile(r"\p{Latin}")
# These are also common words of Dutch, German or the Romance languages.
_ENGLISH = STOP_WORDS - {
    "a",
    "in",
    "an",
    "am",
    "was",
    "me",
    "no",
    "do",
    "as",
    "so",
    "on",
    "is",
    "will",
    "also",
}


def sentences(text: str) -> list[str]:
    """The first sentences of the English prose in `text`, without markup."""
    unfenced = "\n".join(_FENCE.split(text, maxsplit=2 * MAX_SENTENCES)[::2])
    if len(unfenced) > MAX_CHARACTERS:  # The sentence that the cut falls in may have lost its "not" or "?".
        unfenced = unfenced[: max(unfenced.rfind(mark, 0, MAX_CHARACTERS) for mark in ("\n", ". ")) + 1]
    found = [
        sentence
        for line in unfenced.splitlines()
        if not _NOT_PROSE.match(line)
        for sentence in _split(line)
        if len(sentence) <= MAX_SENTENCE and not _CODE.search(sentence)
    ][:MAX_SENTENCES]
    leanings = [_englishness(sentence) for sentence in found]
    # A sentence with no telling word is in the language of those around it.
    return [sentence for sentence, own in zip(found, leanings, strict=True) if (own or sum(leanings)) >= 0]


def is_statement(sentence: str) -> bool:
    """Whether `sentence` could state a fact: it is no question, condition or lone word."""
    return " " in sentence and not _QUESTION.search(sentence) and not _CONDITION.search(sentence)


def _split(line: str) -> Iterator[str]:
    for pattern, replacement in _CLEANING:
        line = pattern.sub(replacement, line)
    return (sentence for part in _BREAK.split(line) if _WORD.search(sentence := part.strip()))


def _englishness(sentence: str) -> int:
    """English function words, less the words of other languages. Names count for neither."""
    words = _WORD.findall(sentence)
    telling = [word.lower() for at, word in enumerate(words) if at == 0 or word == "I" or not word.istitle()]
    english = sum(word in _ENGLISH or word.partition("'")[0] in ("i", "we", "it") for word in telling)
    foreign = sum(word in FOREIGN or not _LATIN.match(word) for word in telling)
    return english - foreign
