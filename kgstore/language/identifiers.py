"""Finds tickets and versions in a text, skipping what could also be a quantity, a date or a name."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from kgstore.language.terms import MAX_TERM, TICKET, VERSION_NUMBER, fold
from kgstore.wordlists import word_set

_NOT_PROJECTS = word_set("language/not_projects")
_NO_UNIT = r"(?! (?!(?:was|has|does|this)\b)[a-z]+[a-rt-z]s\b)"
"""Rejects a number that counts a plural, as in "issue 500 refunds"."""
_IDENTIFIER = regex.compile(
    rf"""
      (?: \b(?i:pr|mr|pull\ request)(?:\ ?\#|[\ -]) (?P<number>[0-9]++)
        | \b(?i:issue|ticket|bug)(?:\ ?\#(?P<number>[0-9]++) | \ (?P<number>[0-9]++)(?-x:{_NO_UNIT}))
        | (?<![&\#])\#(?P<number>[0-9]{{2,}}+)  # Not "my #1 priority".
      ) (?![\p{{Latin}}%]|[-.,:/][0-9])
    | (?P<v>(?<!\p{{Latin}})[vV])? (?P<version>{VERSION_NUMBER}) (?!\.[xX*])
    | (?P<ticket>{TICKET}) (?!\.[0-9])
    """,
    regex.VERBOSE,
)
_CALLED_VERSION = regex.compile(r"(?<=\bversion )", regex.IGNORECASE)
_NO_VERSION = regex.compile(
    r"""
      [0-9]+\.[0-9]+                                  # A decimal.
    | [1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:\.[0-9]{4})?   # Thousands, or a phone number.
    | [0-9]{1,2}\.[0-9]{1,2}\.(?:19|20)[0-9]{2} | [0-9]{2}\.[0-9]{2}\.[0-9]{2}  # A date or a time.
    | (?:19|20)[0-9]{2}\.[01][0-9]\.[0-3][0-9]
    """,
    regex.VERBOSE,
)
_TICKET_NUMBER = regex.compile(r"(?!(?:19|20)[0-9]{2}$)[a-z]?[0-9]{3}")
"""The number that a lower-case ticket needs. It rules out "mid-2023" and "under-18"."""

NUMBERED_NAME = regex.compile(
    r"(?<![\w-])([A-Z]{2,10})(?:-?| (?!(?:19|20)[0-9]{2}\b))([0-9]{3,6})(?![\w%]|[-.,:/][0-9])"
)
"""Capitals and a number, however they are joined. After a space, a year is no such number."""


class Identifier(NamedTuple):
    term: str
    """The term under which the identifier is indexed. For "#659" it is the bare number."""
    spelling: str


def node_name(name: str) -> str:
    """The folded name, which is "rfc-4417" for "RFC4417" and "RFC 4417" too."""
    return fold("-".join(match.groups()) if (match := NUMBERED_NAME.fullmatch(name)) else name)


def find_identifiers(text: str) -> tuple[Identifier, ...]:
    """The distinct identifiers, in order of first occurrence."""
    by_term: dict[str, Identifier] = {}
    for _, identifier in identifiers_in(text):
        by_term.setdefault(identifier.term, identifier)
    return tuple(by_term.values())


def identifiers_in(text: str) -> Iterator[tuple[int, Identifier]]:
    """Every occurrence of an identifier, with its offset."""
    for match in _IDENTIFIER.finditer(text):
        if (identifier := _identifier(match)) and len(identifier.term) <= MAX_TERM:
            yield match.start(), identifier


def _identifier(match: regex.Match[str]) -> Identifier | None:
    if version := match["version"]:
        is_sure = match["v"] or _CALLED_VERSION.match(match.string, match.start())
        return Identifier(version, match[0]) if is_sure or not _NO_VERSION.fullmatch(version) else None
    if ticket := match["ticket"]:
        project, _, number = ticket.partition("-")
        is_shaped = project.isupper() or _TICKET_NUMBER.match(number)
        is_ticket = is_shaped and project.lower() not in _NOT_PROJECTS
        return Identifier(ticket.lower(), ticket) if is_ticket else None
    return Identifier(match["number"], match[0])
