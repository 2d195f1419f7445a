"""IRC logs, as irssi, WeeChat, HexChat, mIRC, ZNC and the logging bots write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from kgstore.formats.bad_input import BadInputError
from kgstore.formats.files.file import File
from kgstore.formats.shared import clock
from kgstore.formats.shared.authors import relays_among, unrelayed
from kgstore.formats.shared.dates import DAY, parse_times
from kgstore.formats.shared.markup import without_colours
from kgstore.formats.shared.speakers import speaker_turn
from kgstore.model import Conversation, TextConversation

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
class _IrcMessage:
    number: int
    stamp: str
    nick: str
    lines: list[str]
    is_action: bool


@dataclass
class _LogDay:
    """The messages that follow a line with a date."""

    start: datetime | None
    messages: list[_IrcMessage] = field(default_factory=list)
    name: str = ""


def recognises(file: File) -> bool:
    lines = [without_colours(line) for line in file.first_lines]
    nicks = {message.nick for line in lines if (message := _parse_message(0, line)) and not message.is_action}
    rest = [line for line in lines if not _parse_message(0, line)]
    unknown = [line for line in rest if not _NOTICE.match(_without_timestamp(line))]
    # Markup has angle brackets too, and a program's log has a level where WeeChat has the nick.
    is_other = not nicks.isdisjoint(_LEVELS) or any(f"</{nick}>" in file.head for nick in nicks)
    return bool(nicks) and not is_other and len(unknown) <= len(lines) - len(rest)


def _without_timestamp(line: str) -> str:
    stamp = _STAMP.match(line)
    return line[stamp.end() :] if stamp else line


def read(file: File) -> Iterator[Conversation]:
    turns = []
    for day in _days(file):
        stamps = [(message.number, message.stamp) for message in day.messages]
        times = clock.resolve_times(stamps, file, day.start, is_clock=True)
        for message, at in zip(day.messages, times, strict=True):
            turns.append(speaker_turn(message.nick, "\n".join(message.lines), message.number, at=at))
    if not turns:
        raise BadInputError('no line is like "[10:00] <ana> Hello". Check --format.')
    relays = relays_among(turns)
    yield TextConversation(
        title=file.title,
        turns=tuple(unrelayed(turn, is_bot=turn.speaker in relays) for turn in turns),
        source="\n".join(line for _, line in file.lines()),
        dated_by_hand=bool(file.options.date),
    )


def _days(file: File) -> list[_LogDay]:
    # Bouncers and bots put a log's date in its name, or in its folders: `2024/03/14/#chat.txt`.
    named = clock.day_in(file.path.name, file) or clock.day_in("-".join(file.full_path.parts[-4:-1]), file)
    days = [_LogDay(file.options.date or named)]
    for number, raw in file.lines():
        line = without_colours(raw).strip()
        stamp = _STAMP.match(line)
        if new_day := _NEW_DAY.match(line):
            days.append(_day(new_day[1], int(new_day[2]), number, file))
        elif stamp and stamp["day"] and stamp["day"] != days[-1].name and (start := days[-1].start):
            is_new_year = start.month == 12 and stamp["day"].startswith("Jan")
            days.append(_day(stamp["day"], start.year + is_new_year, number, file))
        if message := _parse_message(number, line):
            if message.lines[0]:
                days[-1].messages.append(message)
            else:
                file.skipped["empty"] += 1
        elif stamp or _NOTICE.match(line) or (line and not days[-1].messages):
            file.skipped["event"] += 1
        elif line:
            days[-1].messages[-1].lines.append(line)
    return days


def _day(name: str, year: int, line: int, file: File) -> _LogDay:
    return _LogDay(parse_times([(line, f"{name} {year}")], file.options)[0], name=name)


def _parse_message(number: int, line: str) -> _IrcMessage | None:
    stamp = _STAMP.match(line)
    rest = _without_timestamp(line)
    time = (stamp["dated"] or stamp["clock"]) if stamp else ""
    is_tabbed = stamp and stamp["dated"] and stamp[0].endswith("\t")
    said = _SAID.match(rest) or (is_tabbed and _TABBED.match(rest))
    # An action, such as `* ana waves`, is Ana's turn. Its text keeps the nick, as the channel saw it.
    nick = said or (stamp and not _EVENT.match(rest) and _ACTION.match(rest))
    return _IrcMessage(number, time, nick["nick"], [rest[nick.end() :].strip()], not said) if nick else None
