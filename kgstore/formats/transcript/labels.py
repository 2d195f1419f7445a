"""Finds the speaker labels that open turns. Whether a line has one depends on the file's other lines."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kgstore.formats.shared.dates import CLOCK, DAY, plain_spaces
from kgstore.formats.shared.speakers import (
    LONGEST_NAME,
    looks_like_a_name,
    may_be_a_handle,
    may_be_a_name,
    without_direction,
)
from kgstore.model import UNKNOWN

OFFSET = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?: ?[AaPp][Mm])?"
WORDY_DAY = r"(?:\d\d? [A-Z][a-z]{2,8}\.?|[A-Z][a-z]{2,8}\.? \d\d?),? \d{4}"
DATED = rf"(?:{DAY}|{WORDY_DAY})(?:(?:T|,? (?:at )?){CLOCK}(?:\.\d{{1,9}})?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
TIME = rf"[\[(]?({DATED}|{OFFSET})(?: ?(?:-|–|-->|,) ?{OFFSET})?[\])]?"

_BOLD = r"(?:\*\*|__)?"
_NAME = rf"(?P<name>[^:：\s][^:：]{{0,{LONGEST_NAME - 1}}}?)"
_LABEL = re.compile(
    rf"{_BOLD}(?:{TIME}{_BOLD}\s{{1,9}}(?:[-–] )?{_BOLD})?{_NAME}{_BOLD}(?:\s{{1,9}}{TIME})?{_BOLD}\s{{0,9}}"
    rf"(?:：|(?<!\d):(?=\d)|:(?![\d:=]|//)){_BOLD}"
)
_OWN_LINE = re.compile(
    rf"{_BOLD}{_NAME}{_BOLD}(?:\s{{2,9}}|\t|\s(?=[\[(])|(?<=\]|\*)\s|\s[-–|]\s){TIME}{_BOLD}"
)
_BOLD_NAME = re.compile(rf"\*\*{_NAME}\*\*\s{{1,9}}({OFFSET})(?=\s)")
_LOOSE = (re.compile(rf"{_NAME} ({OFFSET})"), re.compile(rf"{TIME}\s{{1,9}}(?:[-–] )?{_NAME}"))
"""`Ana 0:04` and `0:04 Ana`, which are labels only in a file that has no others: "Lunch 12:30" is text."""
_NAMELESS = re.compile(rf" {{2,9}}({OFFSET})\s*")
_INVISIBLE_PREFIX = re.compile(r"^(?:[\u200e\u200f]|\x1b\[[\d;]*m)+")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_LONGEST_LABEL = LONGEST_NAME + 90


@dataclass(frozen=True)
class Label:
    """The start of a line that may open a turn."""

    name: str
    time: str
    text: str
    tight: bool = False
    """Whether no space follows the colon, as in `key:value`."""
    own_line: bool = False
    indent: int = 0

    @property
    def key(self) -> str:
        return self.name.casefold()


def labels_of(lines: Mapping[int, str]) -> dict[int, Label]:
    """The labels that open turns, by line number. `lines` has only lines that may be speech, none blank."""
    candidates = {number: label for number, line in lines.items() if (label := _candidate(line))}
    loose = {number: label for number, line in lines.items() if (label := _loose_label(line))}
    # Each such label has a line of speech under it.
    alone = {number: label for number, label in loose.items() if number + 1 not in loose}
    names_recur = len({label.key for label in alone.values()}) * 2 <= len(alone) + 1
    if len(alone) > max(len(candidates), 1) and (names_recur or len(alone) * 2 >= _count_from(lines, alone)):
        candidates = dict(sorted((candidates | alone).items()))
    labelled = len(candidates) / max(_count_from(lines, candidates), 1)
    every_line = len(candidates) == len(lines)
    speakers = _speakers(list(candidates.values()), every_line=every_line, dense=labelled >= 0.9)
    labels = {number: label for number, label in candidates.items() if label.key in speakers}
    if labels and all(label.own_line for label in labels.values()):
        # Teams leaves the name out where it could not tell who spoke.
        marks = {number: mark[1] for number, line in lines.items() if (mark := _NAMELESS.fullmatch(line))}
        labels |= {number: Label(UNKNOWN, mark, "", own_line=True) for number, mark in marks.items()}
    return dict(sorted(labels.items()))


def before_colon(line: str) -> Label | None:
    """Splits a line at its colon into a label and a text, whether or not the label could be a name."""
    line = _INVISIBLE_PREFIX.sub("", line.strip())
    return _label(_LABEL.match(_start(line)), line) if ":" in line or "：" in line else None


def _candidate(line: str) -> Label | None:
    indent = len(line) - len(line.lstrip())
    line = _INVISIBLE_PREFIX.sub("", line.strip())
    start = _start(line)
    if ":" in start and (match := _OWN_LINE.fullmatch(start) or _BOLD_NAME.match(start)):
        label = _label(match, line)
        label = label and replace(label, own_line=True)
    else:
        label = before_colon(line)
    return replace(label, indent=indent) if label and may_be_a_name(label.name) else None


def _loose_label(line: str) -> Label | None:
    start = _start(line.strip())
    for pattern in _LOOSE if ":" in start else ():
        if (label := _label(pattern.fullmatch(start), start)) and looks_like_a_name(label.name):
            return replace(label, own_line=True)
    return None


def _start(line: str) -> str:
    return re.sub(r"[^\S\t]", " ", line[:_LONGEST_LABEL])


def _label(match: re.Match[str] | None, line: str) -> Label | None:
    if not match:
        return None
    name = re.sub(r"^\[([^\]]+)\]$", r"\1", " ".join(plain_spaces(_ESCAPE.sub(r"\1", match["name"])).split()))
    time = next((group for group in match.groups() if group and group != match["name"]), "")
    text = line[match.end() :]
    tight = match[0].endswith(":") and bool(text[:1].strip())
    return Label(without_direction(name), time, text.strip(), tight)


def _count_from(lines: Mapping[int, str], labels: Mapping[int, Label]) -> int:
    """How many lines there are from the first label on."""
    first = next(iter(labels), 0)
    return sum(number >= first for number in lines)


def _speakers(labels: Sequence[Label], *, every_line: bool, dense: bool) -> set[str]:
    """The names that are written the way this file writes its speakers."""
    timed = [label for label in labels if label.time]
    # Timed labels between a first and a last label with no time are a log that somebody pasted.
    pasted = bool(labels) and not labels[0].time and not labels[-1].time
    if len(timed) * 2 > len(labels):
        if not pasted or timed[0].own_line:
            return {label.key for label in timed}
        labels = [label for label in labels if not label.time]
    counts = Counter(label.key for label in labels)
    named = [label for label in labels if looks_like_a_name(label.name)]
    inline = sum(bool(label.text) for label in labels) * 2 > len(labels)
    spaced = sum(label.tight for label in labels) * 2 < len(labels)
    # A name that comes once, alone on its line where the others have text, is a heading within a turn.
    usual = [
        label
        for label in labels
        if counts[label.key] > 1 or ((label.text or not inline) and not (label.tight and spaced))
    ]
    # A lower-case `bob:` that comes once is text, unless this file's speakers go by such handles.
    handles = every_line or not named or not looks_like_a_name(labels[0].name)
    return {
        label.key
        for label in usual
        if looks_like_a_name(label.name)
        or (" " not in label.name and (handles or counts[label.key] > 1))
        or (may_be_a_handle(label.name) and (dense or counts[label.key] > 1 or not named))
    }
