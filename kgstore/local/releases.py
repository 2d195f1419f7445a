"""The Neo4j releases that kgstore can run."""

from dataclasses import dataclass

from kgstore.errors import InputError


@dataclass(frozen=True)
class Release:
    version: str
    main_class: str
    java_versions: tuple[int, ...]


RELEASES = (
    Release("5.26.30", "org.neo4j.server.CommunityEntryPoint", java_versions=(17, 21)),
    Release("2026.08.1", "org.neo4j.server.Neo4jCommunity", java_versions=(21, 25)),
)


def find_release(version: str) -> Release:
    for release in RELEASES:
        if release.version == version:
            return release
    known = " or ".join(release.version for release in RELEASES)
    raise InputError(f"kgstore cannot run Neo4j {version!r}. Set KGSTORE_NEO4J_VERSION to {known}.")


def is_newer(version: str, other: str) -> bool:
    return [int(part) for part in version.split(".")] > [int(part) for part in other.split(".")]
