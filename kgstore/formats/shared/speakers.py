"""Tells a speaker's name from other words before a colon, and an AI assistant from a person."""

import re
from typing import Any

from kgstore.formats.bad_input import as_bad_input
from kgstore.formats.shared.phrases import one_of
from kgstore.model import Role, Turn
from kgstore.wordlists import word_set

LONGEST_NAME = 120
"""The most characters in a display name, with the pronouns, employers and links that people add."""

_NOT_A_SPEAKER = re.compile(one_of("not_speakers"), re.IGNORECASE)
_ASSISTANT = re.compile(one_of("assistants"), re.IGNORECASE)
_ASSISTANT_BOT = re.compile(rf"\b{one_of('assistants', 'assistant_bots')}\b|gpt", re.IGNORECASE)
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "do", "dos", "du", "la", "le", "van", "von"}
_PROSE_WORDS = word_set("formats/prose_words")
_NOT_IN_A_NAME = re.compile(
    r"^[->*+=•]\s|^[#%|/$]|^\.\.|^--|^\d+[.)]\s|[!?;\"“”]|\b(INFO|DEBUG|WARN|WARNING|ERROR)\b"
)
_NICKNAME = re.compile(r' ["“]\w[\w -]{0,20}["”](?= \w)')
_ORNAMENT = re.compile(r"(?<=\S)(?: ?[(|·•]| [\[@]| [/–—-] |, of |[!?]+$).*")
_DIRECTION = re.compile(rf" ?[(\[](?:[a-z]+(?:ing|ly)(?:[, ][^()\[\]]*)?|(?i:{one_of('directions')}))[)\]]$")


def may_be_a_name(label: str) -> bool:
    bare = _without_ornaments(label)
    return (
        0 < len(label) <= LONGEST_NAME
        and len(bare) <= 60
        and len(bare.split()) <= 7
        and not re.fullmatch(r"[\d\s./:,\[\]()*_-]+", label)
        and not _NOT_IN_A_NAME.search(bare)
        and not re.search(r"[{}<>=`]|//", label)
        and label.count("(") == label.count(")")
        and not is_field(label)
    )


def is_field(label: str) -> bool:
    """Whether the label heads a note or a field of a form, such as `Agenda`."""
    return bool(_NOT_A_SPEAKER.fullmatch(label))


def looks_like_a_name(label: str) -> bool:
    """Whether each word is capitalised, unlike in a sentence. `Ana | acme` is a name too."""
    words = _without_ornaments(label).split()
    lower = [word for word in words if word.islower()]
    # "So - the plan is this" starts with no name.
    is_prose = len(words) == 1 and words[0] != label and words[0].lower() in _PROSE_WORDS
    return may_be_a_name(label) and len(lower) < len(words) and _PARTICLES.issuperset(lower) and not is_prose


def may_be_a_handle(label: str) -> bool:
    """Whether the label is a few words in any case, none of which is typical of a sentence."""
    words = _without_ornaments(label).lower().split()
    return len(words) <= 3 and _PROSE_WORDS.isdisjoint(words)


def is_personal(label: str) -> bool:
    """Whether the label is a name or a one-word handle, and so a speaker even if it comes only once."""
    words = _without_ornaments(label).lower().split()
    return (looks_like_a_name(label) and _PROSE_WORDS.isdisjoint(words[1:])) or label.isalpha()


def without_direction(label: str) -> str:
    """Removes a stage direction: `Ana (interrupting)` becomes `Ana`."""
    return _DIRECTION.sub("", label) or label


def role_of(name: str, *, bot: bool = False) -> Role:
    """Only AI assistants get that role. Other bots, such as a build server's, report facts as people do."""
    return "assistant" if _ASSISTANT.fullmatch(name) or (bot and _ASSISTANT_BOT.search(name)) else "person"


def speaker_turn(speaker: str, text: str, line: int | None = None, **fields: Any) -> Turn:
    """A turn whose role follows from the speaker's name. An invalid field is reported at `line`."""
    with as_bad_input(line):
        return Turn(speaker=speaker, role=role_of(speaker), text=text, **fields)


def _without_ornaments(label: str) -> str:
    return _ORNAMENT.sub("", _NICKNAME.sub("", label))
