"""Routes a mail thread.

A thread's id comes from the earliest message that the mailbox refers to. Where replies name only the message
before them, that differs between mailboxes, so a thread is also looked up by its Message-IDs.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeGuard

from kgstore.graph.write.access import AccessChange
from kgstore.graph.write.space import Space
from kgstore.ingest.incoming import IncomingChat
from kgstore.ingest.markers.lookup import MarkerIndex
from kgstore.ingest.routing.route import Route
from kgstore.model import Conversation, MailThread


def is_thread(chat: Conversation) -> TypeGuard[MailThread]:
    """Mail that `--conversation` puts under another id has no members, and is stored like any other turns."""
    return isinstance(chat, MailThread) and chat.members is not None


def holders_of(space: Space, threads: Iterable[MailThread]) -> dict[str, list[str]]:
    """By Message-ID, the ids of the stored conversations that hold the message."""
    keys = {space.keys.message(message): message for thread in threads for message in thread.message_ids}
    return {keys[key]: ids for key, ids in space.by_fingerprint(keys).items()} if keys else {}


def route_of_thread(
    space: Space, markers: MarkerIndex, incoming: IncomingChat, thread: MailThread, access: AccessChange
) -> Route:
    """Joins a stored part of the thread that has the same audience. A new part inherits the revokes."""
    assert thread.id
    audience, holders = frozenset(thread.members or ()), holders_of(space, [thread])
    ids = {space.keys.conversation(name): name for names in holders.values() for name in names}
    access_by_id = {ids[key]: stored for key, stored in space.access(ids).items()}
    parts = {
        name
        for name, stored in access_by_id.items()
        if stored.members == audience or (stored.members is None and _was_sent_to(space, name, audience))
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
        return Route(thread.model_copy(update={"id": target, "turns": turns}), access)
    overlapping = {name for turn in thread.turns for name in holders.get(turn.id or "", ())}
    revoked = set(markers.revokes(incoming, audience))
    for name, stored in access_by_id.items():
        if name in overlapping or stored.members is None:
            revoked |= stored.revoked
    access = replace(access, revoke=audience & revoked)
    return Route(thread, access, blocked_by=markers.on_chat(incoming, audience))


def _was_sent_to(space: Space, conversation_id: str, audience: frozenset[str]) -> bool:
    """Without `--members`, 0.2.0 recorded no audience. It is hashed into the id, with the first message."""
    from kgstore.formats.mail.threads import thread_id  # Programs that only read need no parsers.

    turns = space.turns(space.keys.conversation(conversation_id))
    return any(thread_id(stored.turn.id or "", sorted(audience)) == conversation_id for stored in turns)
