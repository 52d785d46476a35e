"""What a request must pass before its body is read: Host, Origin, token, size and type."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from api.console import SECTIONS
from api.identity import bearer, identify
from api.problems import from_error, problem
from api.service import Service
from perdure.attachments import MOST_BYTES, UPLOAD_PATH
from perdure.errors import Forbidden, PerdureError
from perdure.schema.webhooks import HOOKS_PATH

MAX_BODY = 4 * 2**20
UPLOADS = (UPLOAD_PATH, "/jobs")
"""The API's route that takes attachments, and the console's."""
PROBES = ("/healthz", "/readyz")
PUBLIC = ("/openapi.json",)
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Guard:
    def __init__(self, app: ASGIApp, service: Service, console: ASGIApp) -> None:
        self._app = app
        self._console = console
        self._service = service
        self._hosts = {*LOOPBACK, *(host.lower() for host in service.settings.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            return await self._app(scope, receive, send)
        path, headers = scope["path"], Headers(scope=scope)
        is_page = path[1:].partition("/")[0] in SECTIONS
        limit = MAX_BODY + MOST_BYTES * (path in UPLOADS)
        try:
            self._check_site(headers)
            # The console has its sessions, and a hook a secret of its own.
            if not (is_page or path in PUBLIC or path.startswith(HOOKS_PATH)):
                scope["caller"] = await identify(self._service, bearer(headers))
            expected = None if is_page else "multipart/form-data" if path == UPLOAD_PATH else "application/json"
            refusal = _check_body(headers, limit, expected)
        except PerdureError as error:
            refusal = from_error(error)
        # This one counts a body that states no length.
        counted = RequestBodyLimitMiddleware(self._console if is_page else self._app, max_body_size=limit)
        return await (refusal or counted)(scope, receive, send)

    def _check_site(self, headers: Headers) -> None:
        """A web page must not reach the API, neither across origins nor by pointing its own name at it."""
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Forbidden("the Host header is not one of this service's names; add it to PERDURE_ALLOWED_HOSTS")
        if (origin := headers.get("origin")) and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("the Origin header names another site")

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            # An address, unlike a name, cannot be pointed elsewhere.
            exposed = self._service.settings.bind not in LOOPBACK
            return name in self._hosts or (exposed and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False


def _check_body(headers: Headers, limit: int, expected: str | None) -> Response | None:
    length = int(headers.get("content-length", 0))
    if length > limit:
        return problem(413, f"the body is {length:,} bytes, and the limit is {limit:,}")
    has_body = length or "transfer-encoding" in headers
    if has_body and expected and headers.get("content-type", "").partition(";")[0].strip().lower() != expected:
        return problem(415, f"send the header `Content-Type: {expected}`")
    return None
