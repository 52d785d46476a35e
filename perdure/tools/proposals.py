"""The tool with which an agent proposes a follow-up goal."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from perdure.errors import Conflict, Invalid, ToolError
from perdure.prompts import prompt
from perdure.schema.jobs import JobSpec
from perdure.store import proposals
from perdure.tools.base import tool
from perdure.tools.context import JobContext

PER_JOB = 5
UNATTENDED_GENERATIONS = 2
"""A chain of follow-ups needs a person after this many, whatever the agent's autonomy."""

_NOT_INHERITED = {"conversation", "goal", "checks", "items", "deadline", "team", "workspace"}


@tool("idempotent", inward=True)
async def propose(
    context: JobContext,
    goal: Annotated[str, Field(pattern=r"\S", max_length=10_000)],
    reason: Annotated[str, Field(pattern=r"\S", max_length=2000)],
) -> str:
    """Propose a follow-up goal that lies outside this one, as a job for later."""
    run = context.run
    facts, lease = run.facts, run.lease
    if facts.tally.get("propose", {}).get("unchecked", 0) >= PER_JOB:
        raise ToolError(f"A job may propose {PER_JOB} goals. Name any others in your result.")
    # The same permissions as this job and no more; and what judges this job is not the next one's to change.
    inherited = facts.job.model_dump(exclude=_NOT_INHERITED, by_alias=True)
    spec = JobSpec(goal=goal, workspace=None if lease.managed else str(lease.workspace), **inherited)
    proposal, generation = await proposals.post(lease.database, context.key, lease.job, spec, reason)
    if facts.agent.autonomy == "high" and generation <= UNATTENDED_GENERATIONS:
        with suppress(Conflict, Invalid):  # Decided by an earlier attempt, or a person must look after all.
            proposal = await run.runtime.intake.accept(proposal, None)
    return prompt("proposed", proposal=proposal)
