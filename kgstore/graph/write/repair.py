"""Finishes what a `DETACH DELETE` of our nodes began, so that all that is stored agrees with the turns again.

A deleted conversation takes its turns along, and a deleted turn takes what was derived from it. Anything else
was derived itself, and is made again.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from kgstore.graph.blocks import rewrite_blocks
from kgstore.graph.connection import Run
from kgstore.graph.keys import Keys, tally_key
from kgstore.graph.names import Names
from kgstore.graph.tallies import update_checksums
from kgstore.graph.write import batch
from kgstore.graph.write.edges import EdgeChanges
from kgstore.graph.write.records import NO_REVISION, Change, Step, StoredConversation, StoredTurn
from kgstore.graph.write.space import ALL, Space

_AT_ONCE = 1_000


def damaged(space: Space, conversations: Collection[str] | None = None) -> list[str]:
    """The keys of those among these conversations, or among all, that have lost their node or some turns."""
    if conversations is None:
        rows = space.database.read("stored/known_conversations", space=space.keys.space)
        conversations = [row["key"] for row in rows]
    return sorted(row["key"] for row in space.database.read("stored/damaged", keys=list(conversations)))


def repair(space: Space, conversations: Sequence[str]) -> None:
    """Mends these `damaged` conversations, and then what the whole space shares."""
    for key in conversations:
        while space.database.write(space.keys, partial(_remove_orphans, space.keys, key)):
            pass
        space.database.write(space.keys, partial(_recount, space.keys, key, ()))
    space.database.write(space.keys, partial(_tidy, space.keys))


def outdate_incomplete(space: Space, conversations: Sequence[str]) -> bool:
    """Has the turns that lost a name or a passage derived again. Returns whether there are any."""
    rows = space.database.read("stored/incomplete_turns", keys=conversations)
    for row in rows:
        space.database.write(space.keys, partial(_recount, space.keys, row["key"], row["turns"]))
    return bool(rows)


def _remove_orphans(keys: Keys, key: str, run: Run) -> bool:
    """Removes some turns of a conversation whose node has gone. Returns whether there were any."""
    turns = [] if run("stored/conversations", keys=[key]) else _turns(run, key, _AT_ONCE)
    if turns:
        _retract_missing(run, keys, key)
        batch.apply(
            run, keys, [Change(key, "", NO_REVISION, tuple(Step(turn, None) for turn in turns))], {}, None
        )
    return bool(turns)


def _recount(keys: Keys, key: str, outdated: Collection[str], run: Run) -> None:
    run("write/update_turns", rows=[{"kg_id": turn, "derivation": ""} for turn in outdated])
    _retract_missing(run, keys, key)
    rewrite_blocks(run, keys.space_name, {key: {"", "~"}})
    run("write/delete_partitions", conversations=[key], partitions=[])
    for row in run("stored/conversations", keys=[key]):
        stored = StoredConversation.from_row(row["conversation"])
        conversation = replace(stored, revision=NO_REVISION, length=0, speakers=Counter())
        turns = _turns(run, key, ALL)
        for turn in turns:
            conversation.count(turn, 1)
        # An AI chat is called after its first message. The turns come latest first.
        if turns and len(turns) < stored.speakers.total() and turns[-1].turn.role == "assistant":
            conversation.title = None
        batch.record(run, keys, conversation)


def _retract_missing(run: Run, keys: Keys, conversation: str) -> None:
    edges = EdgeChanges(keys)
    for row in run("stored/unsupported", conversation=conversation):
        edges.retract(row["turn"], [row["edge"]])
    edges.update(run, Names(keys))


def _tidy(keys: Keys, run: Run) -> None:
    conversations = [row["key"] for row in run("stored/conversation_keys", space=keys.space)]
    update_checksums(run, keys, conversations)
    (left,) = run("write/delete_leftovers", space=keys.space)
    run("write/delete_partitions", conversations=[], partitions=left["partitions"])
    run("write/retire_names", keys=left["names"], forgetting=False)
    errors = Counter({tally: -total for tally, total in left["tallies"]})
    for key, stamp, *_ in run("stored/stamps", keys=conversations)[0]["conversations"]:
        errors[tally_key(key)] += stamp
    sums = sorted((tally, error) for tally, error in errors.items() if error)
    run("write/tallies", space=keys.space_name, stamps=[], sums=sums)
    run("write/delete_empty_space", space=keys.space)


def _turns(run: Run, conversation: str, limit: int) -> list[StoredTurn]:
    (row,) = run("stored/turns", conversations=[conversation], limit=limit)
    return list(map(StoredTurn.from_row, row["turns"]))
