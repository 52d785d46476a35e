"""The tools with which an agent writes a tool, or runs Python once."""

import keyword
from typing import Annotated

from pydantic import Field, WithJsonSchema

from perdure.errors import Conflict, Invalid, ToolError
from perdure.extensions import registry
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.schema.approvals import Ask
from perdure.schema.tools import Description, Source, ToolDraft, ToolName, ToolTest, ToolVersion
from perdure.store import access, tools
from perdure.tools.base import AS_TEXT, DECLARED, Result, tool
from perdure.tools.context import JobContext
from perdure.tools.own.running import run_python
from perdure.tools.own.supply import SHELF, result_of
from perdure.tools.own.trial import try_version
from perdure.tools.shelves import shelve

# Written out, since it is in every prompt.
_TEST = WithJsonSchema(
    {"type": "object", "properties": {"arguments": {"type": "object"}, "expected": {}}, "required": ["expected"]}
)


def require_free(name: str) -> None:
    if name.lower() in DECLARED:
        raise Invalid(f"{name} is a built-in tool's; choose another", "name")
    if name in registry.current.offers.tools:
        raise Invalid(f"{name} is an extension's tool's; choose another", "name")
    if "__" in name:
        raise Invalid("two underscores in a row are kept for MCP servers' tools", "name")
    if keyword.iskeyword(name):
        raise Invalid(f"{name} is a Python keyword", "name")


@tool("claimed", runs_code=True)
async def create_tool(
    context: JobContext,
    name: Annotated[ToolName, AS_TEXT],
    description: Annotated[Description, AS_TEXT],
    source: Annotated[Source, AS_TEXT],
    tests: Annotated[list[Annotated[ToolTest, _TEST]], Field(min_length=1, max_length=50)],
    share: Annotated[bool, Field(description="Ask a person to let other agents have it.")] = False,
) -> Result:
    """Write a tool, or a new version of one, for this job and your later ones. `source` is Python (standard library
    only) that defines one annotated function of that name, which returns JSON data. It is kept if all `tests` pass;
    they run in the workspace."""
    run, draft = context.run, ToolDraft(description=description, source=source, tests=tests)
    database, agent = run.lease.database, run.lease.agent
    try:
        require_free(name)
        async with database.transaction() as transaction:
            number = await tools.add_draft(transaction, agent, name, draft, context.key, run.lease.job)
    except (Invalid, Conflict) as error:
        raise ToolError(f"{error}.") from None

    version, ran = await try_version(database, context, run.facts.agent.tool_limits, number)
    if version.status == "rejected" or version.input_schema is None:
        return Result(prompt("tool_rejected", version=version, printed=ran.printed), ok=False, unknown=not ran.answers)
    sharing = await _ask_to_share(context, number, version) if share else ""
    shelve(run, SHELF, [tools.listing(number, name, description, version.input_schema)], quietly=True)
    return Result(prompt("tool_promoted", version=version, sharing=sharing))


async def _ask_to_share(context: JobContext, number: int, version: ToolVersion) -> str:
    question = f"Let every agent use version {version.version} of {version.agent}'s tool {version.name}?"
    shown = version.model_dump(mode="json", include={"name", "description", "source", "tests"})
    ruling = await put_to_person(
        context.run, ("share", context.key), Ask(kind="call", prompt=question, tool="create_tool", arguments=shown)
    )
    if ruling.status != "approved":
        return prompt("tool_not_shared", why=ruling.reason or ruling.status)
    try:
        async with context.run.lease.database.transaction() as transaction:
            await tools.share(transaction, number)
            subject = f"{version.agent}.{version.name}"
            await access.audit(transaction, ruling.decided_by or "", "tool.share", subject, version=version.version)
    except Conflict as error:
        return prompt("tool_not_shared", why=error)
    return prompt("tool_shared")


@tool("claimed", runs_code=True)
async def eval(context: JobContext, code: Annotated[Source, AS_TEXT]) -> Result:
    """Run throwaway Python (standard library only) in the workspace. Gives what it prints, and its last expression."""
    ran = await run_python(context, context.run.facts.agent.tool_limits, code, "", [{"do": "evaluate"}])
    return result_of(ran, nothing="")
