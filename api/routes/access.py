"""Secrets, tokens, the audit log, and links into the console."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Path, Request

from api.identity import bearer, digest, make_link
from api.parameters import Cursor, Id, IdFilter, Limit, NameCursor
from api.service import Admin, Reader
from perdure.errors import Invalid
from perdure.schema.access import AuditRecord, Secret, SecretSpec, SignInLink, Token, TokenSpec
from perdure.schema.base import Page
from perdure.schema.jobs import SecretName
from perdure.store import access

RESERVED_NAMES = ("owner", "perdure", "temporal")
"""The audit log uses these for the home's own token, for the service, and for raw signals."""

router = APIRouter(prefix="/v1", tags=["access"])


@router.put("/secrets/{name}")
async def put_secret(caller: Admin, name: Annotated[SecretName, Path()], spec: SecretSpec) -> Secret:
    """No route ever gives the value back."""
    async with caller.database.transaction() as transaction:
        await caller.audit(transaction, "secret.put", name)
        return await access.put_secret(transaction, name, caller.service.vault.seal(spec.value))


@router.get("/secrets")
async def list_secrets(caller: Admin, limit: Limit = 100, cursor: NameCursor = None) -> Page[Secret]:
    return await access.secrets(caller.database, limit, cursor)


@router.delete("/secrets/{name}", status_code=204)
async def delete_secret(caller: Admin, name: Id) -> None:
    async with caller.database.transaction() as transaction:
        await access.delete_secret(transaction, name)
        await caller.audit(transaction, "secret.delete", name)


@router.post("/tokens", status_code=201)
async def create_token(caller: Admin, spec: TokenSpec) -> Token:
    """Only its hash is kept, so this is the one time that the token is shown."""
    if spec.name.lower() in RESERVED_NAMES:
        raise Invalid(f"{spec.name} is reserved", "name")
    token = f"pdr_{secrets.token_urlsafe(32)}"
    async with caller.database.transaction() as transaction:
        made = await access.add_token(transaction, spec.name, digest(token), spec.scope)
        await caller.audit(transaction, "token.create", spec.name, scope=spec.scope)
    return made.model_copy(update={"token": token})


@router.get("/tokens")
async def list_tokens(caller: Admin, limit: Limit = 100, cursor: NameCursor = None) -> Page[Token]:
    return await access.tokens(caller.database, limit, cursor)


@router.delete("/tokens/{name}", status_code=204)
async def revoke_token(caller: Admin, name: Id) -> None:
    async with caller.database.transaction() as transaction:
        await access.revoke_token(transaction, name)
        await caller.audit(transaction, "token.revoke", name)


@router.get("/audit")
async def read_audit_log(
    caller: Admin, subject: IdFilter = None, limit: Limit = 1000, cursor: Cursor = None, newest_first: bool = False
) -> Page[AuditRecord]:
    """Who did what, oldest first by default."""
    return await access.audit_log(caller.database, subject, limit, cursor, newest_first)


@router.post("/sign-in-links", status_code=201)
async def create_sign_in_link(caller: Reader, request: Request) -> SignInLink:
    """It signs one browser in, once, with this token's scope and for as long as this token lasts."""
    return await make_link(caller.service, bearer(request.headers))
