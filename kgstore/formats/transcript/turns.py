"""Reads a transcript, and refuses a text that its labels do not account for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from kgstore.formats.bad_input import BadInputError, located
from kgstore.formats.files.file import File
from kgstore.formats.shared import clock
from kgstore.formats.shared.dates import moments
from kgstore.formats.shared.speakers import is_field, is_personal, role_of
from kgstore.formats.transcript.labels import TIME, before_colon
from kgstore.formats.transcript.layout import Layout, Speech, layout_of
from kgstore.model import Conversation, TextConversation, Turn

_LOOKED_AT = 2_000
"""Lines by which a file is judged."""
_FEW = 3
_TIMED = re.compile(rf"{TIME}\s")
_VALUE = re.compile(
    r"""|true|false|null|[\[{|>-].*|["'][^"']*["'],?|[.~$]*/\S+|(?=[!-~]+$)\S*(?:\d|\w[/_=@.:]\w)\S*|.*[;{]|.*\s=\s.*|\S*\w\(.*""",
    re.DOTALL,
)
"""What follows a colon in settings and in code."""
_CODE = re.compile(r"[;{}]\s*$|\w\(.*\)|\s[=:]?=\s|::|^\s*(?:/?\*|#\w|//)")
_FENCED = re.compile(r"```.*?```", re.DOTALL)


def recognises(file: File) -> bool:
    layout = _opening(file)
    return bool(layout.speeches) and not _objection(layout, named=file.named)


def objection(file: File) -> str:
    """For a file that has labels, a clause that says why it is not taken for a transcript."""
    layout = _opening(file)
    cause = layout.speeches and _objection(layout, named=True)
    return f': it has lines like "Name: text", but {cause}' if cause else ""


def _opening(file: File) -> Layout:
    lines = [] if file.keys else file.head.split("\n", _LOOKED_AT)[:_LOOKED_AT]
    return layout_of(enumerate(line[:1000] for line in lines))


def _objection(layout: Layout, *, named: bool) -> str:
    speeches = layout.speeches
    counts = Counter(speech.label.key for speech in speeches)
    recurring = [count for count in counts.values() if count > 1]
    takes_turns = len(recurring) > 1 and sum(recurring) * 2 > len(speeches)
    if kind := _other_kind(speeches, takes_turns=takes_turns):
        return f"looks like {kind}"
    lines = sum(bool(line.strip()) for speech in speeches for line in speech.lines)
    dense = len(speeches) * 2 >= lines + len(layout.outside) or any(each.label.time for each in speeches)
    are_people = all(
        count > 1 or is_personal(name)
        for name, count in Counter(each.label.name for each in speeches).items()
    )
    if takes_turns:
        accounts = lines * 5 >= len(layout.outside)
    elif are_people and recurring and len(counts) > 1:
        accounts = lines * 2 >= len(layout.outside)
    elif named:
        accounts = dense or (are_people and len(layout.outside) <= (_FEW if len(counts) > 1 else 0))
    else:
        # Among other files, notes with a colon or two must not pass for a conversation.
        accounts = dense and len(counts) > 1
    return "" if accounts else "much of it is under no speaker's name"


def read(file: File) -> Iterator[Conversation]:
    lines = list(file.lines())
    layout = layout_of(lines)
    if not layout.speeches:
        raise BadInputError('no line starts with a speaker. Write each turn like "Ana: Hello".')
    file.skipped.update(layout.skipped)
    stamps = [(speech.line, speech.mark) for speech in layout.speeches]
    spellings: dict[str, str] = {}
    turns = []
    for speech, at in zip(layout.speeches, clock.times(stamps, file, _start(layout, file)), strict=True):
        name = spellings.setdefault(speech.label.key, speech.label.name)
        if text := "\n".join(speech.lines).strip():
            with located(speech.line):
                turns.append(Turn(speaker=name, text=text, at=at, role=role_of(name)))
        else:
            file.skipped["empty"] += 1
    yield TextConversation(
        title=file.title,
        turns=tuple(turns),
        source="\n".join(line for _, line in lines),
        dated_by_hand=bool(file.options.date) and not any(moments(stamps, file.options)),
    )


def _start(layout: Layout, file: File) -> datetime | None:
    if layout.day and not file.options.date:
        with suppress(BadInputError):  # Its month may be in another language.
            return moments([(0, layout.day)], file.options)[0]
    return file.options.date


def _other_kind(speeches: Sequence[Speech], *, takes_turns: bool) -> str | None:
    """What a text is whose labels are keys, or are outnumbered by fields or by other lines with times."""
    if any(role_of(each.label.name, bot=not each.label.name.islower()) == "assistant" for each in speeches):
        return None  # An assistant's answers are full of all of these.
    within = [
        line[:300] for speech in speeches for line in _FENCED.sub("", "\n".join(speech.lines)).split("\n")[1:]
    ]
    fields = sum(is_field(label.name) for line in within if (label := before_colon(line)))
    if fields >= max(len(speeches) / (1 if takes_turns else 2), 2 if len(speeches) < _FEW else _FEW):
        return "a form, or notes"
    values = sum(bool(_VALUE.fullmatch(_first_line(speech.lines)[:200])) for speech in speeches)
    keyed = sum(speech.label.name[0].islower() for speech in speeches) * 2 > len(speeches)
    is_nested = len({speech.label.indent // 2 for speech in speeches}) > 1 and (
        sum(speech.label.indent > 1 for speech in speeches) * 2 > len(speeches)
    )
    code = sum(bool(_CODE.search(line)) for line in within) + values
    lines = sum(bool(line.strip()) for line in within) + len(speeches)
    are_people = takes_turns and not keyed and values * 4 < len(speeches)
    if (
        (
            len(speeches) > 1
            and values * 2 > len(speeches)
            and (keyed or (len(speeches) >= _FEW and not takes_turns))
        )
        or (keyed and is_nested)
        or (code > _FEW and code * 4 > lines and not are_people)
    ):
        return "settings or code"
    if len({speech.label.name.split()[0] for speech in speeches}) == 1 and all(map(_is_addressed, speeches)):
        return "a Zoom chat in an unknown language, whose direct messages could not be kept apart"
    # Where turns start with a time, so do the lines that were not understood.
    timed = all(speech.label.time and not speech.label.own_line for speech in speeches)
    unread = sum(bool(_TIMED.match(line)) for line in within) if timed else 0
    return "a log" if unread * 2 > len(speeches) else None


def _is_addressed(speech: Speech) -> bool:
    """Whether it has the shape of `10:00:05 From Ana to Everyone:`, with its text indented under it."""
    label, under = speech.label, "".join(speech.lines[1:2])
    return bool(label.time) and label.name.count(" ") > 2 and not label.text and under.startswith("\t")


def _first_line(lines: list[str]) -> str:
    """That of a turn's text. It is blank where only indented keys follow, as in YAML."""
    first = next((line for line in lines if line.strip()), "")
    return "" if first.startswith("  ") and ":" in first else first.strip()
