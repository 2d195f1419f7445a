"""Checks every request's host, origin and token, then the load and the body's size, in that order."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import anyio
from anyio import to_thread
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgstore.errors import KgstoreError
from kgstore.serve.callers import Caller, Callers
from kgstore.serve.errors import error_response, http_error
from kgstore.timing import timed

HEALTH = "/health"
MAX_BODY = 2**20
_BODY_SECONDS = 30
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

_log = logging.getLogger(__name__)


class AdmissionMiddleware:
    """Wraps all routes, so that a new route needs a token unless it is exempted here."""

    def __init__(self, app: ASGIApp, callers: Callers, hosts: Collection[str], max_requests: int) -> None:
        self._app, self._callers, self._max_requests = app, callers, max_requests
        names = [
            f"[{host}]" if host.count(":") > 1 and host[0] != "[" else host for host in (*_LOOPBACK, *hosts)
        ]
        names += [f"{name}:*" for name in names]
        origins = [f"{scheme}://{name}" for scheme in ("http", "https") for name in names]
        self._host_check = TransportSecurityMiddleware(
            TransportSecuritySettings(allowed_hosts=names, allowed_origins=origins)
        )
        self._requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            try:
                await self._admit(Request(scope, receive), send)
            except (HTTPException, KgstoreError) as error:
                refused = error if isinstance(error, HTTPException) else http_error(error)
                response = error_response(refused.status_code, refused.detail, refused.headers)
                await response(scope, receive, send)
            except ClientDisconnect:
                pass

    async def _admit(self, request: Request, send: Send) -> None:
        if refused := await self._host_check.validate_request(request):
            header = "Origin" if refused.status_code == 403 else "Host"
            raise HTTPException(
                refused.status_code, f"This {header} is not served. The owner can add it with --allow-host."
            )
        if request.scope["path"] == HEALTH:
            await self._app(request.scope, request.receive, send)
            return
        caller = await self._caller(request)
        with self._counted(caller), caller.allowance.applied(), timed(_log, f"request of token {caller.id}"):
            receive = _replaying(await _read_body(request), request.receive)
            # Every body is JSON, though `curl -d` declares a form.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            request.state.caller = caller
            await self._app(request.scope, receive, send)

    @contextmanager
    def _counted(self, caller: Caller) -> Iterator[None]:
        """Lets a token use at most half of the capacity that the other tokens leave free."""
        if caller.requests >= self._max_requests - self._requests:
            raise HTTPException(
                429, "Too many requests are under way. Try again shortly.", {"Retry-After": "1"}
            )
        self._requests += 1
        caller.requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            caller.requests -= 1

    async def _caller(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (
            caller := await to_thread.run_sync(self._callers.authenticate, secret.strip())
        ):
            return caller
        raise HTTPException(
            401,
            "Send a valid token, as `Authorization: Bearer TOKEN`. `kgstore token create` makes one.",
            {"WWW-Authenticate": "Bearer"},
        )


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    with anyio.move_on_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise HTTPException(413, f"A request may have up to {MAX_BODY:,} bytes. Send less at a time.")
        return bytes(body)
    raise HTTPException(408, f"The request did not arrive within {_BODY_SECONDS} seconds. Send it again.")


def _replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` that first returns the body, which has already been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
