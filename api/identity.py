"""Whose a token is."""

import hashlib
import hmac

from starlette.datastructures import Headers

from api.service import Caller, Service
from perdure.errors import Unauthorized
from perdure.store import access


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def bearer(headers: Headers) -> bytes:
    """The digest of the request's token."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("send the header `Authorization: Bearer TOKEN`")
    return digest(token.strip())


async def identify(service: Service, given: bytes) -> Caller:
    if hmac.compare_digest(given, digest(service.token)):
        return Caller(service, "owner", "admin")
    if named := await access.find_token(service.database, given):
        return Caller(service, named.name, named.scope)
    raise Unauthorized("the token is unknown, or was revoked")
