"""Hooks, by which the outside starts and wakes jobs; and notifiers, by which it hears of them."""

import secrets

from fastapi import APIRouter, Request

from activities.hooks import accept_call, keep_hook
from api.parameters import Cursor, Id, Limit, NameCursor, NewName
from api.service import Admin, Caller, Operator, Reader
from perdure.schema.base import Page
from perdure.schema.webhooks import HOOKS_PATH, Hook, HookSpec, Notification, Notifier, NotifierSpec, Receipt
from perdure.store import hooks, notifications
from perdure.webhooks.signing import new_secret

router = APIRouter(tags=["webhooks"])


@router.post(HOOKS_PATH + "{name}", status_code=202, openapi_extra={"security": []})
async def call_hook(request: Request, name: Id) -> Receipt:
    """Takes the hook's own secret, and no token. The body reaches the job as data."""
    return await accept_call(request.app.state.service.intake, name, request.headers, await request.body())


@router.put("/v1/hooks/{name}")
async def put_hook(caller: Admin, name: NewName, spec: HookSpec) -> Hook:
    """Make a hook, and show its secret this once; or replace one, which keeps its secret."""
    return await keep_hook(caller.service.intake, name, spec, caller.name)


@router.get("/v1/hooks")
async def list_hooks(caller: Reader, limit: Limit = 100, cursor: NameCursor = None) -> Page[Hook]:
    return await hooks.search(caller.database, limit, cursor)


@router.delete("/v1/hooks/{name}", status_code=204)
async def delete_hook(caller: Admin, name: Id) -> None:
    async with caller.database.transaction() as transaction:
        await hooks.delete(transaction, name)
        await caller.audit(transaction, "hook.delete", name)


@router.post("/v1/hooks/{name}/pause")
async def pause_hook(caller: Operator, name: Id) -> Hook:
    """Its calls are refused."""
    return await _set_paused(caller, name, True)


@router.post("/v1/hooks/{name}/resume")
async def resume_hook(caller: Operator, name: Id) -> Hook:
    return await _set_paused(caller, name, False)


async def _set_paused(caller: Caller, name: str, paused: bool) -> Hook:
    async with caller.database.transaction() as transaction:
        await hooks.set_paused(transaction, name, paused)
        await caller.audit(transaction, "hook.pause" if paused else "hook.resume", name)
        return (await hooks.get(transaction, name))[0]


@router.put("/v1/notifiers/{name}")
async def put_notifier(caller: Admin, name: NewName, spec: NotifierSpec) -> Notifier:
    """Make a notifier, and show its secret this once; or replace one. No route gives the URL back."""
    vault, secret = caller.service.vault, new_secret()
    async with caller.database.transaction() as transaction:
        sealed = vault.seal(str(spec.url)), vault.seal(secret)
        notifier, new = await notifications.put_notifier(transaction, name, spec, *sealed)
        await caller.audit(transaction, "notifier.put", name, origin=spec.origin, **spec.model_dump(exclude={"url"}))
    return notifier.model_copy(update={"secret": secret}) if new else notifier


@router.get("/v1/notifiers")
async def list_notifiers(caller: Reader, limit: Limit = 100, cursor: NameCursor = None) -> Page[Notifier]:
    return await notifications.notifiers(caller.database, limit, cursor)


@router.delete("/v1/notifiers/{name}", status_code=204)
async def delete_notifier(caller: Admin, name: Id) -> None:
    """With all that it has yet to deliver."""
    async with caller.database.transaction() as transaction:
        await notifications.delete_notifier(transaction, name)
        await caller.audit(transaction, "notifier.delete", name)


@router.get("/v1/notifiers/{name}/history")
async def list_notifications(caller: Reader, name: Id, limit: Limit = 100, cursor: Cursor = None) -> Page[Notification]:
    """Newest first, with how each delivery stands."""
    return await notifications.history(caller.database, name, limit, cursor)


@router.post("/v1/notifiers/{name}/test", status_code=202)
async def send_test_notification(caller: Operator, name: Id) -> Notification:
    async with caller.database.transaction() as transaction:
        await caller.audit(transaction, "notifier.test", name)
        return await notifications.add_test(transaction, name, f"msg_{secrets.token_hex(12)}")


@router.post("/v1/notifiers/{name}/retry")
async def retry_notifications(caller: Operator, name: Id) -> Page[str]:
    """Try again those that were given up. Gives their ids."""
    async with caller.database.transaction() as transaction:
        await caller.audit(transaction, "notifier.retry", name)
        return Page(items=await notifications.retry_failed(transaction, name))
