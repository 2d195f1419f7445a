"""The routes: each tool as `POST /v1/<name>`, and all of them over MCP."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, cast

from anyio import to_thread
from fastapi import Body, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel, create_model
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from kgstore.agent.arguments import Arguments, argument_error
from kgstore.agent.tools import MAX_TOKENS, READING, WRITING, Tools
from kgstore.errors import KgstoreError
from kgstore.serve.callers import Caller, Callers
from kgstore.serve.errors import Problem, refusal, response
from kgstore.serve.gate import HEALTH, Gate
from kgstore.store import Store

MAX_REQUESTS = 64

_log = logging.getLogger(__name__)


def create_app(
    store: Store,
    *,
    every_space: bool = False,
    hosts: Collection[str] = (),
    max_requests: int = MAX_REQUESTS,
    max_tokens: int = MAX_TOKENS,
) -> FastAPI:
    """An ASGI app for the tokens of the store's space or, with `every_space`, of its whole database.

    It answers to the loopback's names and to `hosts`. `max_tokens` bounds a reply over MCP.
    """
    app = FastAPI(
        title="kgstore",
        version=version("kgstore"),
        description="Answers from conversations, with the turns that say so. A token fixes what may be read.",
        # The documentation pages would load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, KgstoreError, Exception), _told
        ),
    )
    app.add_middleware(Gate, Callers(store, every_space, max_tokens), hosts, max_requests)

    @app.get(HEALTH, operation_id="health")
    async def health() -> dict[str, str]:
        """Whether the server is up. It needs no token, and does not ask the database."""
        return {"status": "ok"}

    for name in (*READING, "context", *WRITING):
        tool = getattr(Tools, name)
        app.add_api_route(
            f"/v1/{name}",
            _endpoint(name),
            methods=["POST"],
            name=name,
            operation_id=name,
            description=tool.__doc__,
            response_model=inspect.signature(tool).return_annotation,
            responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
            dependencies=[Depends(HTTPBearer())],  # For OpenAPI. The gate has checked the token.
        )
    app.add_route("/mcp", cast(Any, _Mcp()), ["POST"], include_in_schema=False)
    return app


def _parameters(tool: str) -> dict[str, inspect.Parameter]:
    _, *parameters = inspect.signature(getattr(Tools, tool)).parameters.items()
    return dict(parameters)


def _endpoint(name: str) -> Callable[..., Awaitable[BaseModel]]:
    fields: dict[str, Any] = {
        field: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
        for field, parameter in _parameters(name).items()
    }
    arguments = create_model(f"{name.title()}Request", __base__=Arguments, **fields)

    async def endpoint(request: Request, body: Annotated[arguments, Body()]) -> BaseModel:
        caller: Caller = request.state.caller
        if request.query_params:
            raise HTTPException(422, "The query string is not usable. Send every argument in the JSON body.")
        if name in WRITING and not caller.tools.may_write:
            raise HTTPException(403, "This token may only read. Ask the owner for another.")
        call = partial(getattr(caller.tools, name), **dict(body))
        return cast(BaseModel, await to_thread.run_sync(call, limiter=caller.limiter(name)))

    return endpoint


class _Mcp:
    """Each request stands alone. With no sessions, none can outlive its token or pass to another."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller: Caller = scope["state"]["caller"]
        server = await to_thread.run_sync(lambda: caller.mcp)
        checked_by_the_gate = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(
            stateless_http=True, json_response=True, transport_security=checked_by_the_gate
        )
        sessions = server.session_manager  # A new one, which that call has just made.
        async with sessions.run():
            await sessions.handle_request(scope, receive, send)


async def _told(request: Request, error: Exception) -> Response:
    if isinstance(error, KgstoreError):
        error = refusal(error)
    if isinstance(error, HTTPException):
        return response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = next((each for each in first["loc"][1:2] if isinstance(each, str)), "The body")
        return response(422, argument_error(field, first, _parameters(request.scope["route"].name)))
    _log.error("A request failed.", exc_info=error)
    return response(500, "The server failed. Tell its owner, whose log has the cause.")
