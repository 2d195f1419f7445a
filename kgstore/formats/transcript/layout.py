"""Sorts a transcript's lines into utterances and the rest: headings, timestamps, credits and footers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from kgstore.formats.shared.markup import without_colours
from kgstore.formats.shared.phrases import one_of
from kgstore.formats.shared.speakers import looks_like_a_name, role_of
from kgstore.formats.transcript.labels import DATED, OFFSET, TIME, Label, before_colon, labels_of

_DECORATION = re.compile(r"^[#*_\s]+|\*\*|\s*\{#[^{}]*\}")
_MARK = re.compile(TIME)
_OFFSET_ALONE = re.compile(rf"[\[(]?({OFFSET})")
_DATE_ALONE = re.compile(rf"(?:[A-Z][a-z]{{2,8}}, )?((?=.*[A-Z][a-z]{{2}}){DATED})")
_FOOTER = re.compile(one_of("footers"), re.IGNORECASE)
_CREDIT = re.compile(one_of("credits"), re.IGNORECASE)
_HEADING = re.compile(r"#{1,6} \S")
_BLANK_OR_RULE = re.compile(r"|(?:[-_*=] ?){3,}")
_PICTURE = re.compile(r"!\[[^\[\]\n]{0,300}\]\([^()\n]{0,500}\)(?:\{[^{}\n]{0,200}\})?")
_MAX_NON_SPEECH = 250
"""The most characters in a timestamp, a footer or a credit."""


@dataclass
class Utterance:
    line: int
    label: Label
    mark: str
    """The time in the label, or else the last time that had a line to itself."""
    lines: list[str]


@dataclass
class TranscriptLayout:
    utterances: list[Utterance] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    """The lines of text that no label accounts for: above the first turn, or under a heading."""
    skipped: Counter[str] = field(default_factory=Counter)
    day: str = ""
    """A date that has a line to itself above the first turn, as Teams and Meet write it."""


def layout_of(numbered: Iterable[tuple[int, str]]) -> TranscriptLayout:
    lines = dict(_without_pandoc(dict(numbered)))
    code = _fenced_lines(lines)
    nonblank = {number: line for number, line in lines.items() if line.strip() and number not in code}
    kinds = {number: kind for number, line in nonblank.items() if (kind := _kind(line))}
    kinds |= dict.fromkeys(_credits(nonblank, kinds), "credit")
    spoken = {number: line for number, line in nonblank.items() if _may_speak(line, kinds.get(number))}
    labels = labels_of(spoken)
    headings = _dividing_headings(nonblank, kinds, labels)
    layout, mark = TranscriptLayout(), ""
    current: Utterance | None = None
    for number, line in lines.items():
        kind = kinds.get(number)
        if label := labels.get(number):
            layout.utterances.append(current := Utterance(number, label, label.time or mark, [label.text]))
        elif kind == "mark":
            mark = offset[1] if (offset := _OFFSET_ALONE.match(_bare(line))) else mark
            if not layout.utterances and (day := _DATE_ALONE.fullmatch(_bare(line))):
                layout.day = layout.day or day[1]
        elif kind == "footer":
            layout.skipped["event"] += 1
        elif kind == "credit" or (number in headings and (headings[number] or not _is_assistant(current))):
            layout.skipped["heading"] += 1
            current = None
        elif current:
            current.lines.append(line.rstrip())
        elif line.strip():
            layout.skipped["heading"] += 1
            layout.outside.append(line)
    for utterance in layout.utterances:
        while len(utterance.lines) > 1 and _BLANK_OR_RULE.fullmatch(utterance.lines[-1].strip()):
            utterance.lines.pop()
    return layout


def _without_pandoc(lines: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Removes the avatars and the backslash line breaks of a Teams transcript that pandoc converted."""
    is_converted = any(line.endswith("**\\") for line in lines.values())
    for number, line in lines.items():
        if is_converted:
            line = _PICTURE.sub("", line).removesuffix("\\")
            line = "" if line.strip() == "**" else f"**{line}" if line.count("**") == 1 else line
        yield number, line


def _fenced_lines(lines: dict[int, str]) -> set[int]:
    """The numbers of the lines in code fences. A fence that is never closed is ignored."""
    fences = [number for number, line in lines.items() if line.count("```") % 2]
    pairs = zip(fences[::2], fences[1::2], strict=False)
    return {number for start, end in pairs for number in range(start + 1, end + 1)}


def _bare(line: str) -> str:
    return " ".join(_DECORATION.sub("", without_colours(line)).rstrip("*_ ").split())


def _kind(line: str) -> str | None:
    if len(line) <= _MAX_NON_SPEECH:
        bare = _bare(line)
        if _MARK.fullmatch(bare) or _DATE_ALONE.fullmatch(bare):
            return "mark"
        # "Ana: I started transcription" is speech.
        if ": " not in bare and _FOOTER.fullmatch(bare):
            return "footer"
    return "heading" if _HEADING.match(line) else None


def _may_speak(line: str, kind: str | None) -> bool:
    return kind is None or (kind == "mark" and line.startswith("  "))


def _credits(nonblank: dict[int, str], kinds: dict[int, str]) -> Iterator[int]:
    """Lines such as `Presenter: Ana Ruiz` under a heading or at the top. `Presenter: Welcome!` is speech."""
    under_heading = True
    for number, line in nonblank.items():
        label = before_colon(line) if under_heading and len(line) <= _MAX_NON_SPEECH else None
        if label and _CREDIT.fullmatch(label.name) and _is_a_list_of_names(label.text):
            yield number
        else:
            is_field = bool(label and not looks_like_a_name(label.name))
            under_heading = number in kinds or (under_heading and (is_field or ":" not in line))


def _is_a_list_of_names(text: str) -> bool:
    names = re.split(r", (?:and )?| and | & ", text)
    has_surname = any(" " in name for name in names)
    return has_surname and not text.endswith((".", "!", "?")) and all(map(looks_like_a_name, names))


def _dividing_headings(
    lines: dict[int, str], kinds: dict[int, str], labels: dict[int, Label]
) -> dict[int, bool]:
    """Maps each heading's line to whether a turn or a credit follows it, if headings divide the file.

    In any other file, a line that starts with `#` within a turn was pasted.
    """
    headings = {
        number: following in labels or kinds.get(following) in ("credit", "mark")
        for number, following in pairwise([*lines, 0])
        if kinds.get(number) == "heading"
    }
    first = next(iter(labels), 0)
    divided = any(
        leads and (number > first or lines[number].startswith("##")) for number, leads in headings.items()
    )
    return {number: leads for number, leads in headings.items() if divided or number < first}


def _is_assistant(utterance: Utterance | None) -> bool:
    """An assistant answers in Markdown, so a heading that no turn follows is part of its answer."""
    return bool(utterance and role_of(utterance.label.name, bot=True) == "assistant")
