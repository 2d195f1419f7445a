"""Which writers of a space may work side by side.

Cypher has no shared lock, so a space has a number of seats. A writer that only adds to what conversations
share takes one seat, and then its conversations in order of key. Any other writer takes all the seats, in
order, and so has the space to itself.
"""

from collections.abc import Collection

from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import Keys

_SEATS = 128
_ONLY_ALONE = frozenset(
    {
        "write/retire_names",
        "write/retire_readers",
        "write/delete_conversations",
        "write/delete_partitions",
        "write/mark_forgotten",
        "write/unmark_forgotten",
        "write/space",
    }
)
"""These queries remove or change something that a writer of another conversation may be relying on."""


class NotAloneError(Exception):
    """The transaction must begin again, with the space to itself."""


def lock_keys(keys: Keys, conversations: Collection[str] | None) -> list[str]:
    """The locks to take, in order. With no `conversations`, they lock the whole space."""
    if not conversations:
        return [f"{keys.space} seat {seat}" for seat in range(_SEATS)]
    ordered = sorted(set(conversations))
    return [f"{keys.space} seat {int(ordered[0][-4:], 16) % _SEATS}", *ordered]


def beside_others(run: Run) -> Run:
    """Wraps `run` for a writer that has one seat, and refuses the queries that need all seats."""

    def checked(query: str, /, **parameters: object) -> list[Row]:
        if query in _ONLY_ALONE:
            raise NotAloneError
        return run(query, **parameters)

    return checked
