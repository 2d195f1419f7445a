"""Takes code, logs, links, quotations and markup out of a message."""

from collections.abc import Iterator

import regex

from kgstore.language.borrowed import own_words

MAX_CHARACTERS = 250_000
"""How much of a turn is read, not counting its fenced code."""
_MAX_FENCES = 1_000

_FENCE = regex.compile(r"```|~~~")
_NOT_PROSE = regex.compile(
    r"""
      (?:\ {4}|\t)(?!\s*+[-*•]\ )                       # indented code
    | \s*+(?: [|$] | \#++\  | //                        # tables, shells, headings, comments
            | \[?[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T\ ][0-9] | \[?[0-9]{2}:[0-9]{2}:[0-9]{2}
            | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b
            | (?:[-*•]\ )?(?:feat|fix|chore|docs|refactor|test|perf|build|ci)(?:\([^()]*+\))?!?:  # commits
            | Traceback\ | File\ " | [\w.]*+(?<=Error|Exception): | (?i:error|warning|fatal): )
    """,
    regex.VERBOSE,
)
_URL = r"<?\b(?:https?://|www\.)\S+(?<![.,!?)])"
_SOMETHING = "this"
"""Replaces what is taken out of a clause. It keeps the clause grammatical, and never becomes a value."""
_REWRITES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\s+", " "),
        (r"[\ufe0f\p{Cf}]", ""),
        (r"(?<=\w)- (?!and |or )", " - "),
        (r"[’‘]|(?<=\w)[`´](?=(?:t|s|m|ve|ll|re|d)\b(?!`))(?<!`\S{1,40}`)", "'"),
        (r"[“”]", '"'),
        (r"^ ?(?:[-*•+]|[0-9]{1,2}[.)]) (?:\[[ xX]\] )?", ""),  # bullets
        (r"\[([^\[\]]{1,200})\]\([^()\s]{1,2000}\)", r"\1"),  # a link keeps its words
        (r"`[\w.+#/-]{1,40}`(*SKIP)(*FAIL)|`[^`]{1,2000}`", _SOMETHING),  # one word of code is a name
        # A short quotation without "I" is a title, and stays too.
        (r'"(?:(?!\b(?:I|[Ww]e|[Mm]y)\b)[^"]){1,60}"(*SKIP)(*FAIL)|"[^"]{1,2000}"', _SOMETHING),
        (rf"(?<=\b(?:at|to|on|in|from|is|of|see|use|read) ){_URL}", _SOMETHING),
        (rf"(?<=\w ){_URL}(?= \p{{Ll}})", ""),
        (_URL, "\n"),
        (r"\[[^\[\]]{0,2000}\]|(?<!\w)\([^()]{0,300}\)", " "),  # asides
        (r"(?<!\w)(\*{1,3}|_{1,2})(?=\w)([^*_]{1,300})\1(?!\w)", r"\2"),  # emphasis
        (r"(?![©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]", "\n"),
        (r"(?<!\S)(?::[a-z_+-][a-z0-9_+-]{0,40}:|[:;]-?[()DPp]|<3)(?!\w)", "\n"),  # typed emoji
        (r"\n[\n ]*+(*SKIP)(?=\?)", ""),  # a question keeps its mark
        (r" +", " "),
        (r" (?=[,.!?](?!\w))", ""),
    ]
]


def blocks(text: str) -> Iterator[tuple[int, str, bool]]:
    """The stretches between code fences, each with its offset and whether it is code."""
    start = 0
    for number, block in enumerate(_FENCE.split(text, maxsplit=_MAX_FENCES)[:_MAX_FENCES]):
        yield start, block, bool(number % 2)
        start += len(block) + len("```")


def plain_lines(text: str) -> Iterator[str]:
    """The speaker's own words in `text`. An emoji ends a line, as it often stands for a full stop."""
    unfenced = "\n".join(block for _, block, is_code in blocks(text) if not is_code)
    if len(unfenced) > MAX_CHARACTERS:  # A sentence that is cut may lose its "if" or its "?".
        unfenced = unfenced[: max(unfenced.rfind(mark, 0, MAX_CHARACTERS) for mark in ("\n", ". ")) + 1]
    for line in dict.fromkeys(own_words(unfenced).splitlines()):
        if line and not _NOT_PROSE.match(line):
            for pattern, replacement in _REWRITES:
                line = pattern.sub(replacement, line)
            yield from line.splitlines()
