"""The console as an application: its pages behind a session, its errors as pages, and its headers."""

from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.console import sessions
from api.console.pages import access, agents, branches, home, jobs, lab, schedules, teams
from api.console.rendering import page, see
from api.problems import from_error, problem
from api.service import Service
from perdure.errors import Invalid, NotFound, PerdureError, Unauthorized
from perdure.schema.base import explain

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create_console(service: Service) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,
        telemetry={"operation_spans": False, "exclude": lambda scope: True},  # A sign-in link must reach no trace.
        exception_handlers=dict.fromkeys((PerdureError, HTTPException, RequestValidationError, Exception), _explain),
    )
    app.state.service = service
    app.mount("/static", StaticFiles(packages=[("api.console", "static")]))
    app.include_router(sessions.router)
    for subject in (home, jobs, branches, agents, schedules, teams, lab, access):
        app.include_router(subject.router, dependencies=[Depends(sessions.admit)])

    async def console(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if scope["path"].startswith("/static/") else "no-store")
            await send(message)

        await app(scope, receive, with_headers)

    return console


async def _explain(request: Request, error: Exception) -> Response:
    """The script asks for a problem document, and shows it in the form, so that nothing typed is lost."""
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field, cause = explain(fault["loc"][1:], fault)
        error = NotFound("there is no such page") if fault["loc"][0] == "path" else Invalid(cause, field)
    if isinstance(error, PerdureError):
        status, detail = error.status, str(error)
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, "there is no such page" if error.status_code == 404 else error.detail
    else:
        status, detail = 500, f"{type(error).__name__}; the service's log has more"
    if "application/problem+json" in request.headers.get("accept", ""):
        return from_error(error) if isinstance(error, PerdureError) else problem(status, detail)
    if not isinstance(error, Unauthorized):
        return page(request, "error", status, title=HTTPStatus(status).phrase, detail=detail)
    if request.method == "GET" and request.url.path != "/sign-in":
        return see("/sign-in?" + urlencode({"to": f"{request.url.path}?{request.url.query}".rstrip("?")}))
    return page(request, "sign_in", 401, to="/", fault=detail)
