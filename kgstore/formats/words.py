"""Reads the lists in `data/`."""

import re
from functools import cache
from importlib.resources import files


@cache
def entries(name: str) -> tuple[str, ...]:
    """The entries of `data/<name>.txt` in lower case. Lines and `|` separate them; `#` starts a comment."""
    lines = (files("kgstore.formats") / "data" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    found = (entry.strip() for line in lines if not line.startswith("#") for entry in line.split("|"))
    return tuple(entry.lower() for entry in found if entry)


def one_of(*names: str) -> str:
    """A pattern that matches any entry of these lists, the longest first. `*` stands for a few words."""
    found = sorted((entry for name in names for entry in entries(name)), key=len, reverse=True)
    return "(?:" + "|".join(re.escape(entry).replace(r"\*", ".{1,200}") for entry in found) + ")"
