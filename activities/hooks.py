"""Accepting a call to a hook: once, from whoever has its secret, and as data only."""

from collections.abc import Mapping

from activities.intake import Intake
from perdure.errors import Conflict, Invalid, NotFound, Throttled, Unauthorized
from perdure.journal.messages import Occasion, Tidings
from perdure.prompts import prompt
from perdure.schema.webhooks import Hook, HookSpec, Receipt
from perdure.store import Session, access, hooks, inbox, jobs
from perdure.text import clean
from perdure.webhooks.signing import REFUSAL, authenticate, new_secret

MAX_PAYLOAD = 2**20
MAX_UNTOLD = 100
"""Calls that may wait for a job which is not reading them."""


async def keep_hook(intake: Intake, name: str, spec: HookSpec, by: str) -> Hook:
    if spec.job:
        await intake.drafts.vet(spec.job)
    elif spec.wake and (await jobs.length(intake.database, spec.wake))[1]:
        raise Conflict(f"job {spec.wake} has ended")
    spec, secret = intake.vault.mask.scrub(spec)[0], new_secret()
    async with intake.database.transaction() as transaction:
        new = await hooks.put(transaction, name, spec, intake.vault.seal(secret))
        await access.audit(transaction, by, "hook.put", name, spec=spec)
        hook, _ = await hooks.get(transaction, name)
    return hook.model_copy(update={"secret": secret}) if new else hook


async def accept_call(intake: Intake, name: str, headers: Mapping[str, str], body: bytes) -> Receipt:
    database, by = intake.database, f"hook:{name}"
    try:
        hook, sealed = await hooks.get(database, name)
    except NotFound:
        raise Unauthorized(REFUSAL) from None
    key = authenticate(hook.auth, intake.vault.unseal(sealed), headers, body)
    if earlier := await hooks.earlier_call(database, name, key):
        return Receipt(job=earlier, duplicate=True)
    if len(body) > MAX_PAYLOAD:
        raise Invalid(f"the body is {len(body):,} bytes, and a hook's limit is {MAX_PAYLOAD:,}")

    await intake.vault.refresh(database)
    data = intake.vault.mask(clean(body.decode("utf-8-sig", "replace")))
    tidings = Tidings(by=by, about=prompt("hook_started" if hook.job else "hook_called", hook=name), data=data)
    draft = await intake.drafts.make(hook.job) if hook.job else None
    job = draft.id if draft else str(hook.wake)
    async with database.transaction() as transaction:
        if not await hooks.hold(transaction, name):
            raise Conflict(f"hook {name} is paused")
        if earlier := await hooks.earlier_call(transaction, name, key):
            return Receipt(job=earlier, duplicate=True)
        await _refuse_flood(transaction, hook)
        await hooks.add_call(transaction, name, key, job)
        if draft:
            await intake.enter(transaction, draft, by)
            await inbox.send(transaction, job, Occasion(by=by, tidings=tidings))
        else:
            await inbox.send(transaction, job, tidings)
            await access.audit(transaction, by, "job.wake", job, bytes=len(body))
    await (intake.start(draft) if draft else intake.dispatcher.wake([job]))
    return Receipt(job=job)


async def _refuse_flood(transaction: Session, hook: Hook) -> None:
    if await hooks.calls_in_last_minute(transaction, hook.name) >= hook.per_minute:
        raise Throttled(f"hook {hook.name} takes {hook.per_minute} calls a minute")
    if hook.wake and await hooks.untold(transaction, hook.wake) >= MAX_UNTOLD:
        raise Throttled(f"job {hook.wake} has yet to read {MAX_UNTOLD} earlier calls")
