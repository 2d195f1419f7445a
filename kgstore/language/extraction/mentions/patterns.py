"""Finds the mentions that have a recognisable form: links, addresses, tickets, versions and code."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from kgstore.language.identifiers import NUMBERED_NAME, identifiers_in
from kgstore.language.lexicon import NAMES
from kgstore.language.terms import STOP_WORDS
from kgstore.model import MentionKind

MAX_NAME = 80
_MAX_LINK = 500
_NO_NAMES = STOP_WORDS | NAMES["function_words"]

_SHAPE = regex.compile(
    r"""
      (?P<link> \b(?:https?://|www\.)[^\s<>|"`]+(?<![.,;:!?)\]'’*_]) )
    | (?P<address> (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++ )
    | (?P<emoji> (?<!/):[a-z_+-][a-z0-9_+-]{0,40}+:(?!\w) )
    | `(?P<code>[^`\n]{1,2000}+)`
    """,
    regex.VERBOSE,
)
_SIGN_OF_SHAPE = regex.compile(r"[@`]|www\.|:[/a-z_+-]")
"""Every match of `_SHAPE` contains one of these, which are far quicker to search for."""
_CODE_WORD = regex.compile(r"(?<![\w-])(?:\#:?|--?|\.)?\p{L}[\w+]*+(?:(?:->|::|[-./:])[\w+]++)*+[?!%*]?")
_PLAIN_WORDS = regex.compile(r"[\p{L}][\w-]*+(?: [\p{L}][\w-]*+){1,2}")
_IMPORTED = regex.compile(
    r"""(?:^[\ \t]*+(?:import|from|use|using|\#lang|\#include|FROM)|\brequire|\binstall)[\ (<'"]++
        (?P<name>\p{L}[\w-]*+(?:[./][\w-]++)*+)""",
    regex.VERBOSE | regex.MULTILINE,
)
_SEPARATOR = regex.compile(r"/|::|\.(?=\w{5})")
_ADDRESS = regex.compile(
    r"(?:https?://)?(?:[^/.]++\.)*?(?P<site>[^/.-]++)[^/.]*+\.[^/.]++(?:/(?P<path>[^?#]*+)|$)"
)
_NUMBERED = regex.compile(r"/(?:pull|issues|merge_requests)/([0-9]++)")
_WITH_A_NUMBER = regex.compile(r"(?m)^.[^0-9\n]*+[0-9].*")
"""A line that may have a ticket or a version. The digit that opens a list's item does not count."""
_PART = regex.compile(r"\p{L}[\p{L}-]*+[0-9]?")


class Occurrence(NamedTuple):
    """One place at which a turn names something."""

    start: int
    wording: str
    kind: MentionKind
    is_part: bool = False
    """Whether the name is only part of a longer name there."""


def identifiers(text: str) -> Iterator[Occurrence]:
    """Tickets and versions. "PR 659" and "issue 659" are both named "#659"."""
    for line in _WITH_A_NUMBER.finditer(text):
        found = dict(identifiers_in(line[0]))
        for at, (term, spelling) in found.items():
            if term.isdigit():
                yield Occurrence(line.start() + at, f"#{term}", "ticket")
            else:
                yield Occurrence(line.start() + at, spelling, "version" if term[0].isdigit() else "ticket")
        for match in NUMBERED_NAME.finditer(line[0]):
            if match.start() not in found:
                yield Occurrence(line.start() + match.start(), match[0], "thing")


def imported(code: str, start: int) -> Iterator[Occurrence]:
    """The libraries that a block of code loads. Its other names are not mentions."""
    for match in _IMPORTED.finditer(code):
        yield from code_name(match["name"], start + match.start())


def marked(text: str, start: int) -> tuple[list[Occurrence], str]:
    """Finds links and inline code. Also returns `text` with them blanked out, at the same length."""
    occurrences: list[Occurrence] = []

    def take(match: regex.Match[str]) -> str:
        at = start + match.start()
        if match["code"]:
            occurrences.extend(_in_code(match["code"].strip(), at))
        elif not match["emoji"] and len(match[0]) <= _MAX_LINK:
            occurrences.extend(
                [Occurrence(at, match[0], "link"), *(_in_link(match[0], at) if match["link"] else ())]
            )
        return "|" * len(match[0])

    return occurrences, _SHAPE.sub(take, text) if _SIGN_OF_SHAPE.search(text) else text


def code_name(name: str, start: int) -> Iterator[Occurrence]:
    if 1 < len(name) <= MAX_NAME and name.lower() not in _NO_NAMES:
        yield Occurrence(start, name, "code")
        yield from parts_of(name, start)


def parts_of(name: str, start: int) -> Iterator[Occurrence]:
    """`scribble/manual` also names Scribble, `docker-compose` Docker, and "Racket-on-Chez" both."""
    steps = _SEPARATOR.split(name)[:3]
    first, *others = steps[0].split("-")
    capitalised = [word for word in others if word.istitle()]
    yield from _parts([part for part in (*steps, first, *capitalised) if part != name], start)


def _in_code(code: str, start: int) -> Iterator[Occurrence]:
    if _SHAPE.fullmatch(code):
        yield from marked(code, start)[0]
    elif _PLAIN_WORDS.fullmatch(code) and len(code) <= MAX_NAME:  # A command: `raco pkg install`.
        yield Occurrence(start, code, "code")
        yield from _parts(code.split()[:1], start)
    else:
        names = _CODE_WORD.findall(code)
        # In an expression, plain words after the first are mostly variables.
        for name in names[:1] + [later for later in names[1:] if not later.isalpha()]:
            yield from code_name(name, start)


def _in_link(link: str, start: int) -> Iterator[Occurrence]:
    if address := _ADDRESS.match(link):
        yield from _parts([address["site"], *(address["path"] or "").split("/")[:2]], start)
    if numbered := _NUMBERED.search(link):
        yield Occurrence(start, f"#{numbered[1]}", "ticket")


def _parts(parts: list[str], start: int) -> Iterator[Occurrence]:
    for part in parts:
        is_generic = part.lower() in STOP_WORDS or part.lower() in NAMES["in_links"]
        if 2 < len(part) <= MAX_NAME and _PART.fullmatch(part) and not is_generic:
            yield Occurrence(start, part, "code", is_part=True)
