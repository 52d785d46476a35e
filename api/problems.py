"""Every error, as an RFC 9457 problem document that names the field and the cause."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from perdure.errors import Invalid, PerdureError
from perdure.schema.base import explain


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}
    hints = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "2"}}
    return Response(
        json.dumps(document), status, {**hints.get(status, {}), **(headers or {})}, "application/problem+json"
    )


def from_error(error: PerdureError) -> Response:
    if isinstance(error, Invalid) and error.field:
        return problem(error.status, str(error), errors=[{"field": error.field, "cause": error.cause}])
    return problem(error.status, str(error))


def install(app: FastAPI) -> None:
    @app.exception_handler(PerdureError)
    async def ours(_: Request, error: PerdureError) -> Response:
        return from_error(error)

    @app.exception_handler(HTTPException)
    async def of_http(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def of_validation(_: Request, error: RequestValidationError) -> Response:
        faults = []
        for fault in error.errors()[:20]:
            where, *path = fault["loc"]
            if fault["type"] == "json_invalid":
                return problem(400, f"the body is not JSON: {fault['ctx']['error']} at character {path[0]}")
            field, cause = explain(path or [where], fault)
            faults.append({"field": field, "cause": cause})
        return problem(422, "; ".join(f"{fault['field']}: {fault['cause']}" for fault in faults), errors=faults)

    @app.exception_handler(Exception)
    async def unforeseen(_: Request, error: Exception) -> Response:
        return problem(500, f"{type(error).__name__}; the service's log has more")
