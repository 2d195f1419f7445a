"""Transcribed speech, which hesitates, repeats itself and breaks off."""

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


def fluent(sentence: str) -> str:
    """`sentence` without its hesitations and repeats."""
    return _REPEAT.sub(r"\1", _HESITATION.sub("", sentence).strip())


def is_broken(sentence: str) -> bool:
    """Whether it starts again or breaks off, or stumbles so often that it probably does."""
    smooth, hesitations = _HESITATION.subn("", sentence)
    smooth, repeats = _REPEAT.subn(r"\1", smooth)
    return hesitations + 2 * repeats > _MAX_STUMBLES or bool(_FALSE_START.search(smooth))
