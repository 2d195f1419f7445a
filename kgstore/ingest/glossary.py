"""Reads a glossary: a CSV file in which each line has the names of one thing."""

import csv
import os
from pathlib import Path

from kgstore.errors import InputError
from kgstore.language.terms import fold


def read_glossary(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """Pairs each line's first name with each of its others."""
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, skipinitialspace=True, strict=True))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not CSV in UTF-8: {error}.") from error
    pairs = []
    for number, row in enumerate(rows, 1):
        names = list({fold(cell): cell.strip() for cell in row if cell.strip()}.values())
        if len(names) == 1:
            raise InputError(f"{path}, line {number}: one name only. Put commas between a thing's names.")
        pairs += [(names[0], other) for other in names[1:]]
    if not pairs:
        raise InputError(f"{path} has no names.")
    return pairs
