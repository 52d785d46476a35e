"""The tools with which an agent opens a skill, and writes one."""

import asyncio
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError

from perdure.errors import Conflict, Invalid, ToolError
from perdure.learning.briefing import opener_for
from perdure.learning.skill_files import read_skill, text_of
from perdure.prompts import prompt
from perdure.schema.learning import Instructions, SkillName, SkillText, Summary
from perdure.store import skills
from perdure.tools.base import AS_TEXT, tool
from perdure.tools.context import JobContext

MOST_FILES = 100


@tool("reads", inward=True)
async def skill(context: JobContext, name: str, file: str = "") -> str:
    """Open a skill's instructions, or one of the files that come with it."""
    run, known = context.run, context.run.facts.lessons.skills
    if name not in known:
        raise ToolError(f"There is no such skill. There are: {', '.join(known)}.")
    card = known[name]
    if card.file is None:
        if file or not (text := await skills.instructions(run.lease.database, run.lease.agent, name)):
            raise ToolError("That skill has no files." if file else "A person has withdrawn that skill.")
        return prompt("skill_opened", name=name, text=text, files=[], folder=None)

    main = run.lease.workspace / card.file
    if card.origin == "workspace" and file:  # The rules for `read` bind the workspace's files.
        raise ToolError(f"Use `read`: the skill's files are in {Path(card.file).parent}.")
    try:
        if file:
            text = context.mask(await asyncio.to_thread(text_of, _inside(main.parent, file)))
            return prompt("skill_file", text=text, copy=context.workspace.keep(f"{context.key}-skill", text))
        opened = await asyncio.to_thread(read_skill, main, opener_for(run, card.origin))
    except Invalid as error:
        raise ToolError(str(error)) from None
    if card.origin == "workspace":
        return prompt("skill_opened", name=name, text=opened.instructions, files=[], folder=Path(card.file).parent)
    return prompt("skill_opened", name=name, text=opened.instructions, files=_beside(main), folder=None)


def _inside(folder: Path, file: str) -> Path:
    path = (folder / file).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()) or _is_hidden(path.relative_to(folder.resolve())):
        raise ToolError("The skill has no such file.")
    return path


def _beside(main: Path) -> list[str]:
    files = (file.relative_to(main.parent) for file in main.parent.rglob("*") if file.is_file() and file != main)
    return sorted(islice((str(file) for file in files if not _is_hidden(file)), MOST_FILES))


def _is_hidden(file: Path) -> bool:
    return any(part.startswith(".") for part in file.parts)


@tool("idempotent", inward=True)
async def write_skill(
    context: JobContext,
    name: Annotated[SkillName, AS_TEXT],
    description: Annotated[Summary, AS_TEXT],
    instructions: Annotated[Instructions, AS_TEXT],
) -> str:
    """Write down a procedure that worked, for later jobs, under a kebab-case name. `description` says when to use it.
    It is kept only if this job passes its checks."""
    lease = context.run.lease
    try:
        written = SkillText(name=name, description=description, instructions=instructions)
        await skills.draft(lease.database, lease.agent, lease.job, context.run.runtime.vault.mask.scrub(written)[0])
    except ValidationError:
        raise ToolError("A skill needs both a description and instructions.") from None
    except Conflict as error:
        raise ToolError(str(error)) from None
    return prompt("skill_drafted", alone=context.run.facts.agent.autonomy == "high")
