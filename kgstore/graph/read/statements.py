"""Our queries with their parameters written in, for a person to paste. kgstore never runs these."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Literal

from kgstore.queries import queries_in, query_text


def literal(value: object) -> str:
    """`value` in Cypher, in ASCII and on one line."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value)


def bound(query: str, values: Mapping[str, object]) -> str:
    """The text of a query, without its comments, and with these parameters written in."""
    code = re.sub(r"(?m)^ *//.*\n", "", query_text(query)).strip()
    return re.sub(r"\$(\w+)", lambda name: literal(values[name[1]]) if name[1] in values else name[0], code)


def drawing(what: Literal["assertions", "turns"], scores: Iterable[tuple[str, float]]) -> str:
    """A statement that draws the assertions or turns with these keys, and shows their scores."""
    # No line ends in a bracket, which Browser's editor would close by itself.
    rows = ",\n        ".join(literal([key, round(score, 3)]) for key, score in scores)
    code = bound("read/draw" if what == "assertions" else "read/draw_turns", {})
    return code.replace("$found", f"[{rows}]")


def saved_queries(space: str) -> dict[str, str]:
    """The queries in `cypher/browser/` for one space, by file name. Browser titles each by its first line."""
    queries = {}
    for name in queries_in("browser"):
        header = re.findall(r"(?m)^//(?! \$space).*\n", query_text(f"browser/{name}"))
        queries[f"{name}.cypher"] = "".join(header) + bound(f"browser/{name}", {"space": space})
    return queries
