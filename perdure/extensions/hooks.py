"""Telling extensions how a job goes. Each hook runs at least once, and one that fails costs the job nothing."""

import logging

from perdure.errors import Invalid
from perdure.extensions import probes, registry
from perdure.extensions.extension import Event
from perdure.extensions.views import JobView
from perdure.journal.entries import Hooked
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.text import clean, head_and_tail

LONGEST_NOTE = 4000

log = logging.getLogger(__name__)


def view_of(run: Run) -> JobView:
    facts, standing = run.facts, run.facts.standing
    progress = (facts.cycles, facts.usage.usd, tuple(call.name for call in run.state.calls))
    return JobView(
        run.lease.job, facts.job, run.workspace, *progress, standing.status, standing.outcome, standing.result, run
    )


async def job_started(run: Run) -> None:
    if "on_job_start" in registry.current.offers.hooks and not (run.facts.greeted or run.facts.tally):
        run.add(Hooked(event="on_job_start", notes=await _fire(run, "on_job_start")))
        await run.commit()


async def cycle_ended(run: Run) -> None:
    if "after_cycle" in registry.current.offers.hooks:
        await run.commit()  # A hook may be slow, and the results must not wait for it.
        if notes := await _fire(run, "after_cycle"):
            run.add(Hooked(event="after_cycle", notes=notes))


async def job_ended(run: Run) -> None:
    await _fire(run, "on_job_end")


def require_checks(run: Run) -> None:
    """No work of the model's could make a check pass whose extension is gone."""
    try:
        probes.validate(run.facts.agenda.binding_checks().values())
    except Invalid as error:
        raise Halt(status="blocked", reason="stuck", detail=f"{error.cause}. Mend that, reload and resume.") from None


async def _fire(run: Run, event: Event) -> list[str]:
    notes = []
    for hook in registry.current.offers.hooks.get(event, ()):
        try:
            said = await hook.function(view_of(run))
        except Exception:
            log.exception("the hook %s failed", hook.name)
        else:
            if said and isinstance(said, str):
                text = head_and_tail(run.runtime.vault.mask(clean(said)), LONGEST_NOTE)
                notes.append(prompt("hook_said", hook=hook.name, text=text))
    return notes
