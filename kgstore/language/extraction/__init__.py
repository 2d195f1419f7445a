"""Turns to assertions and mentions, by rules over spaCy's dependency parse. `extractor.py` is the way in.

Only what readers need too is here, because compiling the rules would slow every question's start.
"""

from typing import NamedTuple

from kgstore.model import Assertion, MentionKind

MODEL = "en_core_web_sm-3.8.0"
VERSION = f"8+{MODEL}"
"""Changes when the rules or the model do."""
CONTEXT = 4
"""How many earlier turns a turn's assertions and mentions may depend on."""


class Mention(NamedTuple):
    """Something that a turn names."""

    wording: str
    kind: MentionKind
    times: int = 1
    """How often it stands by itself. It is 0 for one that is only part of a longer name."""


class Extracted(NamedTuple):
    assertions: list[Assertion]
    mentions: list[Mention]
    """Each name once, in the order of their first use."""
