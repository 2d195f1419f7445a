"""How long work reports its progress, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
"""Called with the number of steps done since its last call, from any thread."""

Progress = Callable[[str, int | None], AbstractContextManager[Advance]]
"""Opens a task, given its description and its number of steps where that is known."""


@contextmanager
def silent(description: str, total: int | None) -> Iterator[Advance]:
    """The `Progress` that shows nothing."""
    yield lambda steps: None
