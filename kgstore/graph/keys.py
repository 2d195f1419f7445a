"""Keys: hashes, so that they have one size, can be indexed, and give nothing away."""

import hashlib
import json
import re
from functools import lru_cache

from kgstore.language.terms import fold, words


def digest(*parts: object) -> str:
    """96 bits of a hash of JSON-like `parts`, in hex."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


def content_id(content: str) -> str:
    """The id of a conversation that came without one, from the digest of its content."""
    return f"chat-{content[:16]}"


def is_content_id(conversation_id: str) -> bool:
    return re.fullmatch(r"chat-[0-9a-f]{16}", conversation_id) is not None


def service_of(conversation_id: str) -> str:
    """The service whose speaker ids hold across its conversations, or "" where an id may be anybody's."""
    return next(
        (each for each in ("slack:", "discord:", "telegram:") if conversation_id.startswith(each)), ""
    )


class Keys:
    """The keys of one space.

    Each is the space's key followed by a hash that does not depend on the space. So an index finds
    a space's nodes by prefix, and ties broken by key fall the same way in every space.
    """

    def __init__(self, space: str) -> None:
        self.space_name = space
        self.space = digest("space", space)

    def key(self, kind: str, *parts: object) -> str:
        return self.space + digest(kind, *parts)

    def conversation(self, conversation_id: str) -> str:
        return self.key("conversation", conversation_id)

    def turn(self, conversation_id: str, turn_id: str) -> str:
        return self.key("turn", conversation_id, turn_id)

    def fingerprint(self, turn_id: str) -> str:
        """What a turn of a conversation with no id is known by in any conversation."""
        return self.key("fingerprint", turn_id)

    def name(self, name: str) -> str:
        return self.key("name", fold(name))

    def assertion(self, conversation_id: str, subject: str, relation: str, value: str) -> str:
        return self.key("assertion", conversation_id, fold(subject), relation, fold(value))

    def reader(self, name: str) -> str:
        return self.key("reader", name)


@lru_cache(maxsize=4_096)
def handle(name: str) -> str:
    """The token by which a question finds a name, whatever its case, accents and punctuation."""
    return digest("handle", words(name) or fold(name))[:16]
