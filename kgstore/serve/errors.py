"""Errors as a client gets them: in JSON, and with none of the server's paths or addresses."""

import logging
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from kgstore.errors import AllowanceError, InputError, KgstoreError, NotFoundError
from kgstore.model import Model, well_formed

_log = logging.getLogger(__name__)


class Problem(Model):
    error: str


def http_error(error: KgstoreError) -> HTTPException:
    """Passes on only the client's own mistakes, because other messages name addresses and paths."""
    if isinstance(error, InputError | NotFoundError):
        return HTTPException(404 if isinstance(error, NotFoundError) else 400, str(error))
    if isinstance(error, AllowanceError):
        return HTTPException(429, str(error), {"Retry-After": str(error.seconds)})
    _log.warning("%s", error)
    return HTTPException(
        503, "The store is not available. Try again, or tell its owner.", {"Retry-After": "5"}
    )


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse(Problem(error=well_formed(message)).model_dump(), status, headers)
