"""A short answer, before it is put together with its evidence."""

from collections.abc import Iterable
from dataclasses import dataclass

from kgstore.model import Period
from kgstore.recall.walk import Step


@dataclass(frozen=True)
class Reply:
    text: str | None
    """None declines."""
    steps: tuple[Step, ...] = ()
    """The assertions that it rests on."""
    when: Period | None = None
    note: str | None = None
    answering: tuple[Step, ...] = ()
    """Those of `steps` whose values it gives. The others are their history, or what came since."""


def listed(values: Iterable[str]) -> str:
    """The values in order, each once whatever its case."""
    distinct: dict[str, str] = {}
    for value in values:
        distinct.setdefault(value.casefold(), value)
    return ", ".join(distinct.values())
