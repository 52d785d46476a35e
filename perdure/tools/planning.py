"""The tools with which an agent keeps a plan, and sets an item aside."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, WithJsonSchema

from perdure.errors import ToolError
from perdure.journal.entries import Defer, Plan, PlanStep
from perdure.prompts import prompt
from perdure.schema.checks import CommandCheck, FileContainsCheck, FileExistsCheck
from perdure.schema.jobs import Deferral
from perdure.tools.base import tool
from perdure.tools.context import JobContext

_OwnCheck = Annotated[CommandCheck | FileExistsCheck | FileContainsCheck, Field(discriminator="kind")]


class _Step(BaseModel, extra="forbid"):
    title: str = Field(min_length=1, max_length=500)
    done: bool = False
    checks: list[_OwnCheck] = Field(default=[], max_length=5)
    due_in_seconds: float | None = Field(default=None, gt=0, le=10**9)

    def planned(self, now: datetime) -> PlanStep:
        due = now + timedelta(seconds=self.due_in_seconds) if self.due_in_seconds else None
        return PlanStep(title=self.title, done=self.done, checks=[*self.checks], due=due)


def _object(required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [required]}


# Written out, since it is in every prompt and the generated one is five times as long.
_TEXT = {"type": "string"}
_CHECK = _object(
    "kind", kind={"enum": ["command", "file_exists", "file_contains"]}, command=_TEXT, path=_TEXT, text=_TEXT
)
OwnChecks = Annotated[list[Annotated[_OwnCheck, WithJsonSchema(_CHECK)]], Field(max_length=20)]
_STEP = _object(
    "title",
    title=_TEXT,
    done={"type": "boolean"},
    checks={"type": "array", "items": _CHECK},
    due_in_seconds={"type": "number"},
)


@tool("idempotent", inward=True)
async def plan(
    context: JobContext,
    steps: Annotated[list[Annotated[_Step, WithJsonSchema(_STEP)]], Field(min_length=1, max_length=50)],
) -> str:
    """Write your whole plan, replacing the last one. It outlasts your context, and the operator can see it.

    A step with checks closes when they pass; one without closes when you mark it done.
    """
    context.run.add(Plan(steps=[step.planned(context.since) for step in steps]))
    return prompt("planned", agenda=context.run.facts.agenda)


@tool("idempotent", inward=True)
async def defer(
    context: JobContext,
    item: Annotated[str, Field(description="The item's number.")],
    cause: Literal["missing_access", "missing_input", "outside_failure", "awaiting_someone"],
    reason: Annotated[str, Field(description="What you found that stops it.")],
    unblock: Annotated[str, Field(description="What must become true for it to be possible.")],
) -> str:
    """Set aside one of the operator's items that something outside your control prevents. The job then ends partial.

    That it is hard, or seems not worth doing, is no cause.
    """
    items = context.run.facts.agenda.items
    if item not in (task.id for task in items):
        raise ToolError(f"There is no item {item}: they are numbered 1 to {len(items)}.")
    try:
        deferral = Deferral(cause=cause, reason=reason, unblock=unblock)
    except ValidationError:
        raise ToolError("Give both a reason and what would unblock it, each in a sentence or two.") from None
    context.run.add(Defer(item=item, deferral=deferral))
    return prompt("deferred", item=item)
