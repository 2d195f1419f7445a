"""Which derived artifacts must be built again, and why.

To bring them up to date: `plan`, build what it says to rebuild, store a `receipt_for` each with its output,
and repeat until it rebuilds nothing. The receipts are all the state, so an interrupted build resumes.
"""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from kgstore.algorithms.errors import ArgumentError


@dataclass(frozen=True)
class Artifact:
    """Something to be built. `fingerprint` covers its own inputs: source content, recipe and settings."""

    key: str
    fingerprint: str
    sources: tuple[str, ...] = ()
    upstream: tuple[str, ...] = ()


@dataclass(frozen=True)
class Receipt:
    """A finished build: the fingerprints of the artifact, of its output and of the outputs that it read."""

    fingerprint: str
    output: str
    upstream: Mapping[str, str] = field(default_factory=dict)


class State(StrEnum):
    BLOCKED = "blocked"
    WAIT = "wait"
    REBUILD = "rebuild"
    REUSE = "reuse"


@dataclass(frozen=True)
class Decision:
    state: State
    reason: str


def plan(
    wanted: Iterable[Artifact], receipts: Mapping[str, Receipt], *, sources: Collection[str] = ()
) -> dict[str, Decision]:
    """A decision for each wanted artifact, upstream ones first. `sources` names the sources that exist.

    An artifact is compared with its upstream's outputs, not their inputs, so a rebuild that comes out
    identical invalidates nothing further.
    """
    artifacts, available = _by_key(wanted), frozenset(sources)
    decisions: dict[str, Decision] = {}
    for key in _upstream_first(artifacts):
        artifact = artifacts[key]
        decisions[key] = _obstacle(artifact, available, decisions) or _freshness(artifact, receipts)
    return decisions


def receipt_for(artifact: Artifact, output: str, receipts: Mapping[str, Receipt]) -> Receipt:
    """The receipt of a build that read the outputs in `receipts`. `output` fingerprints its result."""
    if unbuilt := [key for key in artifact.upstream if key not in receipts]:
        raise ArgumentError(f"{artifact.key} cannot be built before {_listed(unbuilt)}.")
    return Receipt(artifact.fingerprint, output, {key: receipts[key].output for key in artifact.upstream})


def _obstacle(artifact: Artifact, sources: Set[str], decisions: Mapping[str, Decision]) -> Decision | None:
    """Why the artifact can be neither built nor served now, whatever its receipt says."""
    if missing := [name for name in artifact.sources if name not in sources]:
        return Decision(State.BLOCKED, f"source missing: {_listed(missing)}")
    if unplanned := [key for key in artifact.upstream if key not in decisions]:
        return Decision(State.BLOCKED, f"upstream not in the plan: {_listed(unplanned)}")
    if pending := [key for key in artifact.upstream if decisions[key].state is not State.REUSE]:
        return Decision(State.WAIT, f"upstream not current: {_listed(pending)}")
    return None


def _freshness(artifact: Artifact, receipts: Mapping[str, Receipt]) -> Decision:
    receipt = receipts.get(artifact.key)
    if receipt is None:
        return Decision(State.REBUILD, "not built yet")
    if receipt.fingerprint != artifact.fingerprint:
        return Decision(State.REBUILD, "its inputs changed")
    outputs = {key: receipts[key].output for key in artifact.upstream}
    if differences := outputs.items() ^ receipt.upstream.items():
        return Decision(State.REBUILD, f"upstream changed: {_listed(key for key, _ in differences)}")
    return Decision(State.REUSE, "up to date")


def _by_key(wanted: Iterable[Artifact]) -> dict[str, Artifact]:
    artifacts: dict[str, Artifact] = {}
    for artifact in wanted:
        if artifacts.setdefault(artifact.key, artifact) != artifact:
            raise ArgumentError(f"Two different artifacts have the key {artifact.key}. Give each its own.")
    return artifacts


def _upstream_first(artifacts: Mapping[str, Artifact]) -> list[str]:
    sorter = TopologicalSorter({key: sorted(artifacts[key].upstream) for key in sorted(artifacts)})
    try:
        return [key for key in sorter.static_order() if key in artifacts]
    except CycleError as error:
        raise ArgumentError(
            f"Artifacts depend on each other in a cycle: {' -> '.join(error.args[1])}."
        ) from None


def _listed(names: Iterable[str], at_most: int = 3) -> str:
    distinct = sorted(set(names))
    shown = ", ".join(distinct[:at_most])
    return shown if len(distinct) <= at_most else f"{shown} and {len(distinct) - at_most} more"
