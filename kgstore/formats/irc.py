"""IRC logs, as irssi, WeeChat, HexChat, mIRC, ZNC and the logging bots write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from kgstore.formats.bad_input import BadInputError, located
from kgstore.formats.files.file import File
from kgstore.formats.shared import clock
from kgstore.formats.shared.authors import relays_among, unrelayed
from kgstore.formats.shared.dates import DAY, moments
from kgstore.formats.shared.markup import as_shown
from kgstore.formats.shared.speakers import role_of
from kgstore.model import Conversation, TextConversation, Turn

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AaPp][Mm]\b)?"
_ZONE = r"(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?"
_STAMP = re.compile(
    rf"[\[(]?(?:(?P<dated>{DAY}[T ]{_CLOCK}{_ZONE})"
    rf"|(?:(?P<day>[A-Z][a-z]{{2}} {{1,2}}\d\d?) )?(?P<clock>{_CLOCK}))[\])]?\s*"
)
_NICK = r"[ ~&@%+]?(?P<nick>[^\W\d][^\s<>:=\"]{0,49}|[\[\]\\`^{|}][^\s<>:=\"]{1,49})"
_SAID = re.compile(rf"<\s{{0,20}}{_NICK}(?::[#&]\S{{1,50}})?>(?:\s|$)")
_TABBED = re.compile(rf"{_NICK}\t")
_ACTION = re.compile(rf"\*\s{{1,9}}(?={_NICK}\s+\S)")
_EVENT = re.compile(
    r"\*\s+(?:\S+ (?:\(\S*\) )?(?:has (?:joined|left|quit|kicked|changed the topic)|is now known as"
    r"|was kicked|sets (?:mode|ban|channel)|(?:gives|removes) (?:channel|voice|ban)|changes topic)"
    r"|Now talking|Topic (?:for|is|set)|Set by|Joins:|Parts:|Quits:|Disconnected|You (?:are|have))"
)
_NOTICE = re.compile(r"[-=*<>!]{2,}|-\S+-\s|\*|Session \w+:|.{1,150} (?:has )?(?:joined|left|quit)\b")
_NEW_DAY = re.compile(
    r"(?:--- (?:Log opened|Day changed)|\*{4} BEGIN LOGGING AT|Session (?:Start|Time):) \w{3} "
    r"(\w{3} {1,2}\d\d?)(?: [\d:]{8})? (\d{4})"
)
_LEVELS = {"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR"}


@dataclass
class _Line:
    number: int
    stamp: str
    nick: str
    lines: list[str]
    is_action: bool


@dataclass
class _Day:
    """The lines after one that tells the date."""

    start: datetime | None
    lines: list[_Line] = field(default_factory=list)
    name: str = ""


def recognises(file: File) -> bool:
    lines = [as_shown(line) for line in file.first_lines]
    nicks = {said.nick for line in lines if (said := _spoken(0, line)) and not said.is_action}
    rest = [line for line in lines if not _spoken(0, line)]
    unknown = [line for line in rest if not _NOTICE.match(_unstamped(line))]
    # Markup has angle brackets too, and a program's log has a level where WeeChat has the nick.
    is_other = not nicks.isdisjoint(_LEVELS) or any(f"</{nick}>" in file.head for nick in nicks)
    return bool(nicks) and not is_other and len(unknown) <= len(lines) - len(rest)


def _unstamped(line: str) -> str:
    stamp = _STAMP.match(line)
    return line[stamp.end() :] if stamp else line


def read(file: File) -> Iterator[Conversation]:
    days = _days(file)
    turns = []
    for day in days:
        times = clock.times([(line.number, line.stamp) for line in day.lines], file, day.start, is_clock=True)
        for line, at in zip(day.lines, times, strict=True):
            with located(line.number):
                turns.append(
                    Turn(speaker=line.nick, role=role_of(line.nick), text="\n".join(line.lines), at=at)
                )
    if not turns:
        raise BadInputError('no line is like "[10:00] <ana> Hello". Check --format.')
    relays = relays_among(turns)
    turns = [unrelayed(turn, is_bot=turn.speaker in relays) for turn in turns]
    source = "\n".join(line for _, line in file.lines())
    yield TextConversation(
        title=file.title, turns=tuple(turns), source=source, dated_by_hand=bool(file.options.date)
    )


def _days(file: File) -> list[_Day]:
    # Bouncers and bots write a file a day, and name it so. Bots also use folders: `2024/03/14/#chat.txt`.
    named = clock.day_in(file.path.name, file) or clock.day_in("-".join(file.full_path.parts[-4:-1]), file)
    days = [_Day(file.options.date or named)]
    for number, written in file.lines():
        line = as_shown(written).strip()
        stamp = _STAMP.match(line)
        if new_day := _NEW_DAY.match(line):
            days.append(_day(new_day[1], int(new_day[2]), number, file))
        elif stamp and stamp["day"] and stamp["day"] != days[-1].name and (start := days[-1].start):
            is_new_year = start.month == 12 and stamp["day"].startswith("Jan")
            days.append(_day(stamp["day"], start.year + is_new_year, number, file))
        if spoken := _spoken(number, line):
            if spoken.lines[0]:
                days[-1].lines.append(spoken)
            else:
                file.skipped["empty"] += 1
        elif stamp or _NOTICE.match(line) or (line and not days[-1].lines):
            file.skipped["event"] += 1
        elif line:
            days[-1].lines[-1].lines.append(line)
    return days


def _day(name: str, year: int, line: int, file: File) -> _Day:
    return _Day(moments([(line, f"{name} {year}")], file.options)[0], name=name)


def _spoken(number: int, line: str) -> _Line | None:
    stamp = _STAMP.match(line)
    rest = _unstamped(line)
    time = (stamp["dated"] or stamp["clock"]) if stamp else ""
    is_tabbed = stamp and stamp["dated"] and stamp[0].endswith("\t")
    said = _SAID.match(rest) or (is_tabbed and _TABBED.match(rest))
    # `* ana waves` is ana's own doing, in the words that the channel saw.
    found = said or (stamp and not _EVENT.match(rest) and _ACTION.match(rest))
    return _Line(number, time, found["nick"], [rest[found.end() :].strip()], not said) if found else None
