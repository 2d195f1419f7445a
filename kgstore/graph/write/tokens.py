"""Bearer tokens for `serve`. Only a hash is stored, and 256 random bits need no slow hash function."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from kgstore.graph.database import Database
from kgstore.graph.write.space import Space
from kgstore.model import Token

_SECRET = re.compile(r"kgs_([0-9a-f]{24})[0-9a-f]{64}")
"""A secret begins with the key of its space, as the key of the token's node does."""


def create_token(space: Space, readers: Sequence[str], read_only: bool) -> Token:
    secret = f"kgs_{space.keys.space}{secrets.token_hex(32)}"
    token = Token(
        id=secrets.token_hex(6),
        space=space.keys.space_name,
        readers=tuple(readers),
        read_only=read_only,
        created_at=datetime.now(UTC),
    )
    row = {"kg_id": _key(secret), **token.model_dump(mode="json", exclude={"created_at"})}
    space.database.write(
        space.keys, lambda run: run("write/add_token", token=row, at=token.created_at.isoformat())
    )
    return token.model_copy(update={"token": secret})


def stored_tokens(space: Space) -> list[Token]:
    return _tokens(space.database, space.keys.space)


def token_with(database: Database, secret: str) -> Token | None:
    """Looks in every space of the database."""
    return next(iter(_tokens(database, key)), None) if (key := _key(secret)) else None


def remove_token(space: Space, token_id: str) -> bool:
    (row,) = space.database.write(
        space.keys, lambda run: run("write/remove_token", space=space.keys.space, id=token_id)
    )
    return bool(row["removed"])


def _tokens(database: Database, prefix: str) -> list[Token]:
    # This reads from the leader, since a replica that lags must not undo a revoke.
    return [Token(**row) for row in database.read_latest("stored/tokens", prefix=prefix)]


def _key(secret: str) -> str | None:
    match = _SECRET.fullmatch(secret)
    return match and match[1] + hashlib.sha256(secret.encode()).hexdigest()
