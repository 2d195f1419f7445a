"""Removes the disfluencies of transcribed speech: hesitations and repeated words."""

from typing import NamedTuple

import regex

_HESITATION = regex.compile(
    r"(?i),? ?(?<![\w'-])(?:u+h+m*|um+|erm?|e+hm*|mm+(?:-hmm)?|hmm+)(?![\w'-]),?|, (?:you know|I mean|like),"
)
_REPEAT = regex.compile(r"(?i)(?<![\w'])(?!(?:had|that|very|so|really|no|bye)\b)((?:[a-z']++ ){1,3})(?:\1)++")
_FALSE_START = regex.compile(
    r"""
      (?<![\w'`.(/-])(?:[b-hj-tv-z]|th|sh|wh|st|pr|tr)\ (?=[a-z])
    | \b(?:the|an?|my|our)\ (?:the|an?|I|we|is|and|to|of|it|that's|it's)\b
    | \b(?:I|we)\ (?:I|we|you|it|the|they)\b | \p{Ll}\ (?:I|we|the|and|so|but|to|of),?$
    | [a-z]\ (?:And|But|So|The|We|It|That|Yeah|This|There|Well|You|They)\b
    """,
    regex.VERBOSE,
)
_MAX_STUMBLES = 3


class FluentText(NamedTuple):
    text: str
    is_broken: bool
    """Whether the speaker starts again or breaks off, or stumbles so often that they probably do."""


def fluent(sentence: str) -> FluentText:
    text, hesitations = _HESITATION.subn("", sentence)
    text, repeats = _REPEAT.subn(r"\1", text.strip())
    return FluentText(text, hesitations + 2 * repeats > _MAX_STUMBLES or bool(_FALSE_START.search(text)))
