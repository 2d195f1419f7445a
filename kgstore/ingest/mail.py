"""Which conversation a mail thread is stored in.

Its id comes from the earliest message that the mailbox tells of. Where replies name only the message before
them, that differs between mailboxes, so a thread is also looked for by its Message-IDs.
"""

from collections.abc import Iterable
from dataclasses import replace

from kgstore.graph.write.access import AccessChange
from kgstore.graph.write.space import Space
from kgstore.ingest.identity import Arrival
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.markers import Markers
from kgstore.model import MailThread


def holders_of(space: Space, threads: Iterable[MailThread]) -> dict[str, list[str]]:
    """By Message-ID, the ids of the stored conversations that hold the message."""
    keys = {space.keys.message(message): message for thread in threads for message in thread.message_ids}
    return {keys[key]: ids for key, ids in space.holding(keys).items()} if keys else {}


def arrival_of(
    space: Space, markers: Markers, incoming: Incoming, thread: MailThread, access: AccessChange
) -> Arrival:
    """It joins a stored part of the thread with the same audience. A new part keeps the others' revokes."""
    assert thread.id
    audience, holders = frozenset(thread.members or ()), holders_of(space, [thread])
    ids = {space.keys.conversation(name): name for names in holders.values() for name in names}
    stored = {ids[key]: standing for key, standing in space.access(ids).items()}
    parts = {
        name
        for name, standing in stored.items()
        if standing.members == audience or (standing.members is None and _was_sent_to(space, name, audience))
    }
    if not access.grant_members:  # The audience is recorded all the same, for the next mailbox.
        access = replace(access, grant_members=True, only=frozenset())
    if target := thread.id if space.conversation(thread.id) else min(parts, default=None):
        elsewhere = parts - {target}
        turns = tuple(
            turn
            for turn in thread.turns
            if target in (names := holders.get(turn.id or "", ())) or elsewhere.isdisjoint(names)
        )
        return Arrival(thread.model_copy(update={"id": target, "turns": turns}), access)
    overlapping = {name for turn in thread.turns for name in holders.get(turn.id or "", ())}
    revoked = set(markers.revoked(incoming, audience)).union(
        *(
            standing.revoked
            for name, standing in stored.items()
            if name in overlapping or standing.members is None
        )
    )
    barred_by = frozenset(markers.on_chat(incoming, audience))
    return Arrival(thread, replace(access, revoke=frozenset(revoked & audience)), barred_by=barred_by)


def _was_sent_to(space: Space, conversation_id: str, audience: frozenset[str]) -> bool:
    """Without `--members`, 0.2.0 recorded no audience. It is hashed into the id, with the first message."""
    from kgstore.formats.mail.threads import thread_id  # Readers have no use for the formats' parsers.

    turns = space.turns(space.keys.conversation(conversation_id))
    return any(thread_id(stored.turn.id or "", sorted(audience)) == conversation_id for stored in turns)
