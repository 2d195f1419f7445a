"""Whom a token stands for, and what is kept for them between requests."""

import threading
from functools import cached_property, partial

from anyio import CapacityLimiter
from cachetools import LRUCache
from mcp.server import MCPServer

from kgstore.agent.tools import Tools
from kgstore.mcp import server_of
from kgstore.model import Token
from kgstore.serve.errors import refusal
from kgstore.store import Store

THREADS, OVERVIEW_THREADS = 4, 2
"""For each token. Its further requests wait without a thread, and never for another token's."""
_KEPT = 256
_JSON_TOKENS = 1_000_000
"""A program has more room for a reply than a model has: about 3 MB."""


class Caller:
    """Its tools are built on its token's view, so a request has no way to name another."""

    def __init__(self, store: Store, token: Token, max_tokens: int) -> None:
        tools = partial(Tools, store, token.readers, owner=False, read_only=token.read_only)
        self.id, self.tools = token.id, tools(max_tokens=_JSON_TOKENS)
        self._agents_tools = tools(max_tokens=max_tokens)
        self.requests = 0
        """Those under way."""
        self._threads, self._overview_threads = CapacityLimiter(THREADS), CapacityLimiter(OVERVIEW_THREADS)

    def limiter(self, tool: str) -> CapacityLimiter:
        """An overview may wait minutes for a build, so it never takes a thread that the other tools need."""
        return self._overview_threads if tool == "overview" else self._threads

    @cached_property
    def mcp(self) -> MCPServer:
        return server_of(self._agents_tools, lambda error: refusal(error).detail, self.limiter)


class Callers:
    """Safe to share between threads."""

    def __init__(self, store: Store, every_space: bool, max_tokens: int) -> None:
        self._store, self._every_space, self._max_tokens = store, every_space, max_tokens
        self._kept: LRUCache[Token, Caller] = LRUCache(_KEPT)
        self._lock = threading.Lock()

    def holding(self, secret: str) -> Caller | None:
        """The token is looked up every time, so that a revoke holds at once."""
        token = self._store.authenticate(secret)
        if token is None or not (self._every_space or token.space == self._store.space):
            return None
        with self._lock:
            if token not in self._kept:
                self._kept[token] = Caller(self._store.in_space(token.space), token, self._max_tokens)
            return self._kept[token]
