"""Single-valued relations, such as home and employer, from `data/relations.toml` and the user's own file."""

import tomllib
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from kgstore.errors import InputError
from kgstore.inference.embedder import Embedder, Vector
from kgstore.language.terms import words
from kgstore.model import Model
from kgstore.wordlists import word_set

_JOB_TITLES = word_set("language/job_titles")


class MayStart(Model):
    """Relations that fill a slot only with some values: "move to Lisbon", but not "move to Postgres"."""

    relations: frozenset[str]
    like: str
    unlike: tuple[str, ...]
    margin: float = 0.0
    """By how much a value's cosine to `like` must exceed that to any of `unlike`."""

    def admits(self, value: str, embedder: Embedder) -> bool:
        like, *unlike = (
            _vector(embedder, value) @ _vector(embedder, kind) for kind in (self.like, *self.unlike)
        )
        return bool(like - max(unlike, default=0.0) > self.margin)


class Slot(Model):
    asks: tuple[str, ...] = ()
    holds: frozenset[str] = frozenset()
    starts: frozenset[str] = frozenset()
    ends: frozenset[str] = frozenset()
    may_start: tuple[MayStart, ...] = ()
    values: Literal["any", "names", "organisations", "occupations"] = "any"
    of: Literal["subject", "value"] = "subject"
    """Which end has the slot. A service has an owner, though the owner is the subject."""
    same: tuple[str, ...] = ()
    """If the value has the slot: last words that do not matter, as in "billing" and "billing service"."""

    @cached_property
    def relations(self) -> frozenset[str]:
        denials = {f"not {relation}" for relation in self.holds}
        return self.holds.union(
            self.starts, self.ends, denials, *(start.relations for start in self.may_start)
        )

    def core(self, value: str) -> str:
        """The value without its last word, if that word is in `same`."""
        before, _, last = value.rpartition(" ")
        return before if before and last.lower() in self.same else value

    def spellings(self, value: str) -> set[str]:
        core = self.core(value)
        return {value, core, *(f"{core} {last}" for last in self.same)}

    def takes(self, relation: str, value: str, embedder: Callable[[], Embedder]) -> bool:
        """Whether `value` can fill the slot: "live in fear" names no home."""
        if self.values == "occupations":
            return relation not in ("be", "not be", "become") or not _JOB_TITLES.isdisjoint(words(value))
        if self.values != "any" and not _is_name(value):
            return False
        return all(start.admits(value, embedder()) for start in self.may_start if relation in start.relations)


def _is_name(value: str) -> bool:
    """Whether it is capitalised, or in a script that has no capitals. "Ana's flat" is not a name."""
    return not value.rpartition("'s ")[2].islower()


@lru_cache(maxsize=4096)
def _vector(embedder: Embedder, text: str) -> Vector:
    return embedder.embed(text)


_SLOTS = TypeAdapter(dict[str, Slot])


@cache
def _built_in() -> dict[str, Slot]:
    text = (files("kgstore.recall") / "data" / "relations.toml").read_text(encoding="utf-8")
    return _SLOTS.validate_python(tomllib.loads(text))


def load_slots(own: Path | None) -> list[Slot]:
    """The built-in slots and those in the file `own`, which replace any of the same name."""
    if own is None:
        return list(_built_in().values())
    try:
        return list(
            (
                _built_in() | _SLOTS.validate_python(tomllib.loads(own.read_text(encoding="utf-8-sig")))
            ).values()
        )
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
    except (OSError, ValueError) as error:
        cause = str(error)
    raise InputError(f"{own}: {cause}. Correct the file, or unset KGSTORE_RELATIONS.")
