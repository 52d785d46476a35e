"""Which tools a job has: the built-in ones, and those on its shelves."""

from dataclasses import replace

from perdure.run import Run
from perdure.tools.base import Tool
from perdure.tools.checkpoints import checkpoint, revert
from perdure.tools.delegates import delegate_for
from perdure.tools.fetch import fetch
from perdure.tools.files import edit, read, write
from perdure.tools.memory import correct, forget, recall, remember
from perdure.tools.own.making import create_tool, eval
from perdure.tools.planning import defer, plan
from perdure.tools.proposals import propose
from perdure.tools.questions import ask
from perdure.tools.search import call_tool, find_tools
from perdure.tools.shell import bash, wait
from perdure.tools.skills import skill, write_skill
from perdure.tools.suppliers import supplied
from perdure.tools.teamwork import board, join, message, post, spawn, wait_for

_FURTHER = (find_tools, call_tool, create_tool, eval)
_ALWAYS = (read, write, edit, bash, replace(wait, inward=True), ask, plan, checkpoint, revert, propose, *_FURTHER)
_MEMORY = (remember, recall, correct, forget)


def tools_of(run: Run) -> dict[str, Tool]:
    """The built-in ones. A change in them begins a new epoch; a change on a shelf does not."""
    tools = [*run.surroundings.tools().values(), ask] if run.surroundings else _built_in(run)
    allowed = [tool for tool in tools if tool.inward or run.facts.agent.may_use(tool.spec.name)]
    return {tool.spec.name: tool for tool in _hindered(run, allowed)}


def _built_in(run: Run) -> list[Tool]:
    tools = [*_ALWAYS, *_MEMORY]
    kin = run.facts.kin
    tools += [board, post, wait_for] if kin.team else [spawn, join]
    if kin.team or run.facts.agent.peers:
        tools.append(message)
    if run.facts.agenda.items:
        tools.append(defer)
    if run.facts.lessons.skills:
        tools.append(skill)
    if (run.facts.job.checks or run.facts.job.items) and not kin.parent:  # A child's checks are a model's.
        tools.append(write_skill)
    if run.facts.job.network:
        tools.append(fetch)
    if run.facts.agent.delegates:
        tools.append(delegate_for(run.facts.agent.delegates))
    return tools


def tool_named(run: Run, name: str) -> Tool | None:
    if tool := tools_of(run).get(name):
        return tool
    further = supplied(run, name)
    return further and next(iter(_hindered(run, [further])), None)


def _hindered(run: Run, tools: list[Tool]) -> list[Tool]:
    if not run.facts.job.barriers:
        return tools
    from perdure.lab.barriers import hindered

    return [each for tool in tools if (each := hindered(run, tool))]
