"""The tool that asks a person."""

from typing import Annotated

from pydantic import Field

from perdure.errors import ToolError
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.schema.approvals import Ask
from perdure.tools.base import Result, tool
from perdure.tools.context import JobContext


@tool("idempotent", inward=True)
async def ask(
    context: JobContext,
    question: Annotated[str, Field(min_length=1, max_length=10_000)],
    options: Annotated[list[str] | None, Field(max_length=20, description="The only answers allowed.")] = None,
    default: Annotated[str | None, Field(description="The answer if none comes in time.")] = None,
    timeout: Annotated[float | None, Field(gt=0, le=10**8, description="Seconds.")] = None,
) -> Result:
    """Ask the operator something that you cannot find out yourself. Waiting costs nothing, and may take days."""
    if options and default is not None and default not in options:
        raise ToolError("The default must be one of the options.")
    if default is not None and context.run.facts.agent.autonomy == "high":
        return Result(prompt("default_taken", default=default))
    asked = Ask(kind="question", prompt=question, options=options or [], default=default)
    ruling = await put_to_person(context.run, context.key, asked, timeout)
    answered = ruling.status == "answered" or (ruling.status == "expired" and default is not None)
    return Result(prompt("answer", ruling=ruling, default=default), ok=answered)
