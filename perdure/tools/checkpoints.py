"""The tools with which an agent takes back its changes to files."""

from typing import Annotated

from pydantic import Field

from perdure.branches import saving
from perdure.errors import ToolError
from perdure.prompts import prompt
from perdure.tools.base import Context, tool
from perdure.tools.context import JobContext

Name = Annotated[str, Field(min_length=1, max_length=100)]


@tool("idempotent", inward=True)
async def checkpoint(context: JobContext, name: Name = "latest") -> str:
    """Mark the workspace's files as they are now, before a risky step, so that `revert` can bring them back."""
    await saving.before_first_effect(context.run)
    if await saving.save(context.run, checkpoint=name) is None:
        raise ToolError(f"The files cannot be snapshotted. {context.run.facts.trail.snapshot_trouble}")
    return prompt("checkpointed", name=name)


@tool("claimed")
async def revert(context: JobContext, name: Name | None = None) -> str:
    """Put the files back as they were at a checkpoint, the last by default. Nothing else is undone."""
    checkpoints = context.run.facts.trail.checkpoints
    name = name or next(reversed(checkpoints), None)
    if name not in checkpoints:
        raise ToolError(f"There is no such checkpoint. You have: {', '.join(checkpoints) or 'none'}.")
    await mark(context)
    return await undo(context, context.key, checkpoints[name])


async def mark(context: Context) -> str:
    """The files as they were before this call first began."""
    assert isinstance(context, JobContext)
    if commit := await saving.save(context.run, before=context.key):
        return commit
    raise ToolError(f"Nothing was done: the files cannot be snapshotted. {context.run.facts.trail.snapshot_trouble}")


async def undo(context: Context, key: str, commit: str) -> str:
    assert isinstance(context, JobContext)
    return prompt("reverted", stayed=await context.workspace.restore(key, context.run.snapshots, commit))
