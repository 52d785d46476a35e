"""Secrets, tokens and the audit log."""

from fastapi import APIRouter, Request, Response

from api.console.forms import Fields
from api.console.rendering import page, see
from api.parameters import Cursor, Id, NameCursor
from api.routes import access as api
from api.service import Admin
from perdure.schema.access import SecretSpec, TokenSpec
from perdure.schema.base import validated
from perdure.schema.jobs import SecretName
from perdure.text import clean

router = APIRouter()


class _NamedSecret(SecretSpec):
    name: SecretName


@router.get("/secrets")
async def list_secrets(request: Request, caller: Admin, cursor: NameCursor = None) -> Response:
    return page(request, "secrets", secrets=await api.list_secrets(caller, cursor=cursor))


@router.post("/secrets")
async def put_secret(caller: Admin, form: Fields) -> Response:
    secret = validated(_NamedSecret, form.given("name") | {"value": (form.text("value") or "").rstrip("\n")})
    await api.put_secret(caller, secret.name, secret)
    return see("/secrets")


@router.post("/secrets/{name}/delete")
async def delete_secret(caller: Admin, name: Id) -> Response:
    await api.delete_secret(caller, name)
    return see("/secrets")


@router.get("/tokens")
async def list_tokens(request: Request, caller: Admin, cursor: NameCursor = None) -> Response:
    return page(request, "tokens", tokens=await api.list_tokens(caller, cursor=cursor), made=None)


@router.post("/tokens")
async def create_token(request: Request, caller: Admin, form: Fields) -> Response:
    made = await api.create_token(caller, validated(TokenSpec, form.given("name", "scope")))
    return page(request, "tokens", tokens=await api.list_tokens(caller), made=made)


@router.post("/tokens/{name}/revoke")
async def revoke_token(caller: Admin, name: Id) -> Response:
    await api.revoke_token(caller, name)
    return see("/tokens")


@router.get("/audit")
async def audit(request: Request, caller: Admin, subject: str = "", cursor: Cursor = None) -> Response:
    records = await api.read_audit_log(caller, clean(subject).strip() or None, 50, cursor, newest_first=True)
    return page(request, "audit", records=records, subject=subject)
