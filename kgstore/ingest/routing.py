"""Which stored conversations an incoming one goes to: by its id, its Message-IDs or its content."""

from collections.abc import Sequence
from typing import TypeGuard

from kgstore.graph.write.access import Access, AccessChange
from kgstore.graph.write.repair import damaged, repair
from kgstore.ingest import identity, mail
from kgstore.ingest.fingerprints import SEVERAL, opening_digests
from kgstore.ingest.identity import Arrival
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.lookahead import Lookahead
from kgstore.ingest.markers import Markers
from kgstore.ingest.plan import came_without_id
from kgstore.ingest.shortlist import Shortlist
from kgstore.ingest.steps import is_longer
from kgstore.model import Conversation, MailThread, TextConversation

_SMALL = 200
"""Turns, beyond which a stored conversation is worth queries of its own."""


def arrivals(
    space: Lookahead, markers: Markers, shortlist: Shortlist, incoming: Incoming, access: AccessChange
) -> list[Arrival]:
    chat = incoming.chat
    if chat.id is None:
        return identity.arrivals(space, markers, shortlist, incoming, access)
    if _is_thread(chat):
        return [mail.arrival_of(space, markers, incoming, chat, access)]
    if space.conversation(chat.id):
        return [Arrival(chat, access, is_kept_copy=True)]
    # A chat that was forgotten does not come back by being given an id.
    had_no_id = came_without_id(chat.turns[0]) or isinstance(chat, TextConversation)
    barred_by = markers.on_chat(incoming, Access().after(access).readers) if had_no_id else ()
    return [Arrival(chat, access, barred_by=frozenset(barred_by))]


def look_ahead(
    space: Lookahead,
    shortlist: Shortlist,
    batch: Sequence[Incoming],
    readers: frozenset[str],
    *,
    is_live: bool,
) -> None:
    """Reads in bulk what these conversations will need, after repairing any that has lost nodes."""
    chats = [incoming.chat for incoming in batch]
    named = {space.keys.conversation(chat.id): chat for chat in chats if chat.id}
    holders = mail.holders_of(space, filter(_is_thread, chats))
    likely = {space.keys.conversation(name) for names in holders.values() for name in names}
    if nameless := [incoming for incoming in batch if incoming.chat.id is None]:
        likely |= identity.look_up(space, shortlist, nameless, readers)
    keys = {*named, *likely}
    long = {
        key
        for key, stored in space.conversations(keys).items()
        if (is_longer(stored, named[key]) if key in named else stored.speakers.total() > _SMALL)
    }
    # Counting a long conversation's turns would cost a live turn too much.
    if (checked := keys - long if is_live else keys) and (broken := damaged(space, checked)):
        repair(space, broken)
        space.outdate()
    space.access(space.conversations(likely))
    space.keep_turns(keys - long)


def joining_keys(chat: Conversation) -> set[object]:
    """Two incoming conversations that share one of these may turn out to be one."""
    if _is_thread(chat):
        return {(message, chat.members) for message in chat.message_ids}
    if chat.id:
        return set()
    return {opening_digests(chat.turns[:SEVERAL])[0], *((turn.id, turn.at) for turn in chat.turns if turn.at)}


def _is_thread(chat: Conversation) -> TypeGuard[MailThread]:
    """Mail that `--conversation` puts under another id is stored like any other turns."""
    return isinstance(chat, MailThread) and chat.members is not None
