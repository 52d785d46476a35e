"""The one way to call a model: within the budget, charged to the job, and waiting out the provider's troubles."""

import random
from dataclasses import replace
from datetime import timedelta

from perdure.control import budget
from perdure.control.fallback import fall_back
from perdure.journal.entries import Spend
from perdure.models.base import ModelError, Reply, Request
from perdure.run import Halt, Run, now
from perdure.telemetry import spans

LONGEST_BACKOFF = 120
LONGEST_RETRY_AFTER = 86_400
RECHECK_SECONDS = 900
"""A refused key or a spent quota is tried again this often at first, in case it was mended out of sight."""
OVERFLOWS = 6


async def consult(run: Run, request: Request, purpose: str, model: str | None = None) -> Reply:
    """Raises `ModelError` only for a request that is too long. The caller records a decision's cost itself."""
    await budget.admit(run)
    if run.facts.job.conversation:
        request = replace(request, abandoned=lambda usage: run.add(Spend(purpose=purpose, usage=usage)))
    try:
        with spans.model_call(run, model or run.model_name, purpose) as note:
            note(reply := await run.unless_interrupted(run.runtime.models.get(model or run.model_name).reply(request)))
    except ModelError as error:
        run.add(Spend(purpose=purpose, usage=error.usage, trouble=error.trouble))
        if not model and fall_back(run, error):
            raise Halt(status="waiting", reason="provider", detail=str(error), until=now()) from None
        if run.facts.fallback and "transient" in run.facts.troubles and error.trouble != "overflow" and not model:
            error = ModelError("transient", str(error), retry_after=error.retry_after)  # One of them may soon be back.
        if halt := _halt_for(error, run.facts.troubles.count(error.trouble)):
            raise halt from None
        raise
    if purpose != "decide":
        run.add(Spend(purpose=purpose, usage=reply.usage))
    return reply


def _halt_for(error: ModelError, failures: int) -> Halt | None:
    growth = 2 ** (failures - 1) * random.uniform(1, 1.25)
    match error.trouble:
        case "transient":
            seconds = max(min(error.retry_after or 0, LONGEST_RETRY_AFTER), min(growth / 2, LONGEST_BACKOFF))
            return Halt(
                status="waiting", reason="provider", detail=str(error), until=now() + timedelta(seconds=seconds)
            )
        case "credentials" | "quota":
            until = now() + timedelta(seconds=RECHECK_SECONDS * min(growth, 24))
            return Halt(status="blocked", reason="provider", detail=str(error), until=until)
        case "rejected":
            return Halt(status="blocked", reason="provider", detail=str(error))
        case "overflow" if failures >= OVERFLOWS:
            detail = f"the prompt is still too long after compaction; check PERDURE_CONTEXT_WINDOW. {error}"
            return Halt(status="blocked", reason="provider", detail=detail)
        case "overflow":
            return None
