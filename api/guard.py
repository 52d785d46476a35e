"""What a request must pass before its body is read: Host, Origin, token, size and type."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from api.problems import from_error, problem
from api.service import Caller, Service
from perdure.errors import Forbidden, PerdureError, Unauthorized
from perdure.schema.webhooks import HOOKS_PATH
from perdure.store import access

MAX_BODY = 4 * 2**20
PROBES = ("/healthz", "/readyz")
PUBLIC = ("/openapi.json",)
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._owner = digest(service.home.token())
        self._hosts = {*LOOPBACK, *(host.lower() for host in service.settings.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and scope["path"] not in PROBES:
            headers = Headers(scope=scope)
            try:
                self._check_site(headers)
                # A hook checks a secret of its own.
                if scope["path"] not in PUBLIC and not scope["path"].startswith(HOOKS_PATH):
                    scope["caller"] = await self._identify(headers)
                refusal = _check_body(headers)
            except PerdureError as error:
                refusal = from_error(error)
        await (refusal or self._app)(scope, receive, send)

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

    async def _identify(self, headers: Headers) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthorized("send the header `Authorization: Bearer TOKEN`")
        given = digest(token.strip())
        if hmac.compare_digest(given, self._owner):
            return Caller(self._service, "owner", "admin")
        if named := await access.find_token(self._service.database, given):
            return Caller(self._service, named.name, named.scope)
        raise Unauthorized("the token is unknown, or was revoked")


def _check_body(headers: Headers) -> Response | None:
    length = int(headers.get("content-length", 0))
    if length > MAX_BODY:
        return problem(413, f"the body is {length:,} bytes, and the limit is {MAX_BODY:,}")
    has_body = length or "transfer-encoding" in headers
    if has_body and headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return problem(415, "send the header `Content-Type: application/json`")
    return None
