"""Writes the pinned list of jars for a Neo4j release: python scripts/pin_neo4j.py 5.26.30

A new release also needs its line in kgstore/local/releases.py, and its .conf file beside the list.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from jgo.maven import MavenContext

from kgstore.local.jars import PARALLEL_DOWNLOADS, download, sha256

BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"
DATA = Path(__file__).parent.parent / "kgstore" / "local" / "data"


def server_coordinates(version: str, repository: Path) -> list[str]:
    maven = MavenContext(repo_cache=repository, timeout=30)
    server, dependencies = maven.resolver.resolve([maven.create_dependency(f"org.neo4j:neo4j:{version}")])
    return [
        ":".join(filter(None, [each.groupId, each.artifactId, each.version, each.classifier]))
        for each in server + dependencies
        if each.type == "jar"
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    version = parser.parse_args().version
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        coordinates = sorted({BROWSER, *server_coordinates(version, Path(scratch))})
        lines = pool.map(lambda each: f"{each} {sha256(download(each, Path(scratch)))}\n", coordinates)
        header = "# group:artifact:version[:classifier] and SHA-256. Written by scripts/pin_neo4j.py.\n"
        (DATA / f"neo4j-{version}.txt").write_text(header + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
