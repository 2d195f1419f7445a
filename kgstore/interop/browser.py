"""What makes Neo4j Browser show the graph well: an address, a stylesheet and saved queries."""

import re
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from kgstore.errors import InputError
from kgstore.graph.read.statements import saved_queries
from kgstore.settings import Settings


class BrowserKit(NamedTuple):
    """Two files that Browser imports when they are dropped on it."""

    style: Path
    queries: Path


def stylesheet() -> str:
    return (files("kgstore.interop") / "data" / "kgstore.grass").read_text(encoding="utf-8")


def write_kit(folder: Path, space: str) -> BrowserKit:
    label = re.sub(r"[^\w-]+", "-", space)[:50]
    kit = BrowserKit(folder / "kgstore.grass", folder / f"kgstore-{label}.zip")
    folder.mkdir(parents=True, exist_ok=True)
    kit.style.write_text(stylesheet(), encoding="utf-8")
    with zipfile.ZipFile(kit.queries, "w") as archive:
        for name, text in saved_queries(space).items():
            archive.writestr(f"kgstore {label}/{name}", text)
    return kit


def server_address(settings: Settings, browser: str | None) -> str:
    """A URL that logs Browser in to `NEO4J_URI`. `browser` defaults to that host's usual port."""
    try:
        uri = urlsplit(settings.neo4j_uri or "")
    except ValueError:
        uri = urlsplit("")
    server = uri.netloc.rpartition("@")[2]  # A password typed into the address goes no further.
    if not uri.hostname or not re.fullmatch(r"(bolt|neo4j)(\+s|\+ssc)?", uri.scheme):
        raise InputError("NEO4J_URI is not usable. It should look like neo4j://localhost:7687.")
    scheme, tls, _ = uri.scheme.partition("+")
    host = re.sub(r":\d*$", "", server)
    browser = browser or (f"https://{host}:7473/browser/" if tls else f"http://{host}:7474/browser/")
    # Browser has no +ssc: the web browser decides which certificates to trust.
    login = f"{scheme}{tls and '+s'}://{quote(settings.neo4j_username, safe='')}@{server}"
    fields = {"connectURL": login, "db": settings.neo4j_database}
    return f"{browser}?{urlencode({name: text for name, text in fields.items() if text}, safe=':/@')}"


def with_style(address: str) -> str:
    """Extends the address so that Browser's editor opens with the command that applies the stylesheet."""
    # Browser cuts this off at a "#", which is why the stylesheet spells colours in rgb().
    command = f":style {' '.join(stylesheet().split())}"
    return f"{address}&{urlencode({'cmd': 'edit', 'arg': command}, quote_via=quote)}"
