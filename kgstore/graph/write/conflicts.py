"""Whether changes still hold, now that their turn to be written has come."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kgstore.graph.connection import Run
from kgstore.graph.keys import Keys
from kgstore.graph.write.access import access_of
from kgstore.graph.write.records import NO_REVISION, Change, StoredConversation, StoredTurn, revision_after


def conflicting(
    run: Run, keys: Keys, changes: Sequence[Change], stored: Mapping[str, StoredConversation]
) -> set[str]:
    """The keys of the conversations whose changes another writer has made unsafe."""
    return {*_overtaken(run, changes, stored), *_regranted(run, changes), *_forgotten(run, keys, changes)}


def _overtaken(
    run: Run, changes: Sequence[Change], stored: Mapping[str, StoredConversation]
) -> Iterator[str]:
    revisions = defaultdict(lambda: NO_REVISION, {key: each.revision for key, each in stored.items()})
    expected: dict[str, tuple[str, StoredTurn | None]] = {}
    for change in changes:
        if change.revision != revisions[change.key]:
            if change.is_last or change.key not in stored:
                yield change.key
                continue
            for old, new, _ in change.steps:
                if turn := old or new:
                    expected.setdefault(turn.key, (change.key, old))
        revisions[change.key] = revision_after(revisions[change.key], change.steps)
    rows = run("stored/turn_states", keys=list(expected)) if expected else []
    found = {row["key"]: (row["derivation"], row["place"]) for row in rows}
    for key, (conversation, old) in expected.items():
        if found.get(key) != (old and (old.derivation, old.placement.place)):
            yield conversation


def _regranted(run: Run, changes: Sequence[Change]) -> Iterator[str]:
    planned = {change.key: change.readers for change in changes if change.readers is not None}
    for key, stored in access_of(run, planned).items() if planned else ():
        if stored.access.readers != planned[key]:
            yield key


def _forgotten(run: Run, keys: Keys, changes: Sequence[Change]) -> Iterator[str]:
    """Those that bring a turn which has been forgotten since they were planned."""
    if not run("stored/any_marker", space=keys.space)[0]["found"]:
        return
    lifted = {key for change in changes for key in change.lifts}
    markers: defaultdict[str, set[str]] = defaultdict(set)
    for change in changes:
        for old, new, _ in change.steps:
            if new and not old:
                possible = keys.markers_on(change.id, new.turn) - lifted
                markers[change.key] |= possible if change.markers is None else possible & change.markers
    if wanted := sorted(set().union(*markers.values())):
        found = {row["key"] for row in run("stored/markers", keys=wanted)}
        yield from (key for key, its in markers.items() if its & found)
