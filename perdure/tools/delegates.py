"""The tool that hands a task to a coding program which the operator has configured."""

import json
import shlex
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from perdure.control import budget
from perdure.errors import ToolError
from perdure.journal.entries import Spend
from perdure.prompts import prompt
from perdure.schema.models import Delegate, Delegates
from perdure.schema.usage import Usage
from perdure.tools.base import Result, Tool, tool
from perdure.tools.context import JobContext
from perdure.tools.shell import Expectation, start, wait
from perdure.workspace.runner.claims import call_id

TIMED_OUT = 124
NOT_FOUND = 127
REPORT_BYTES = 1 << 20
MOST_USD = 10**6


@tool("claimed", runs_code=True)
async def delegate(
    context: JobContext,
    to: str,
    task: Annotated[str, Field(pattern=r"\S", max_length=30_000, description="All that it needs to know.")],
    expect: Expectation = None,
) -> Result:
    """Hand a task to another coding agent, which works in your workspace, and wait for its report. It sees nothing
    of your conversation. Its report is a claim: give `expect`, or look for yourself."""
    run, call = context.run, call_id(context.key)
    program = run.facts.agent.delegates.get(to)
    if program is None:
        raise ToolError(prompt("no_delegate", names=list(run.facts.agent.delegates)))
    stored = run.runtime.vault.values
    if missing := [name for name in program.secrets if name not in stored]:
        raise ToolError(f"{to} needs the secret {missing[0]}, which the operator has deleted.")
    secrets = {**context.secrets, **{name: stored[name] for name in program.secrets}}
    if context.workspace.record(call) is None:
        await budget.admit(run)
    await start(replace(context, secrets=secrets), command_line(program, task), program.env)
    result = await wait.run(context, wait.arguments(command_id=call))
    code = (context.workspace.record(call) or {}).get("exit_code")
    if code != NOT_FOUND:
        run.add(Spend(purpose=f"delegate {to}", usage=Usage(usd=max(program.usd, _reported_usd(context, call)))))
    if code == 0:
        return replace(result, promise=expect)
    offline = bool(code and run.runtime.bwrap and not run.facts.job.network)
    hint = prompt("delegate_failed", late=code == TIMED_OUT, absent=code == NOT_FOUND, offline=offline, program=program)
    return replace(result, text=f"{result.text}\n{hint}".strip())


def _reported_usd(context: JobContext, call: str) -> float:
    """The `total_cost_usd` in its last line of JSON. That is only its word, so it can only raise the charge."""
    with suppress(OSError), context.workspace.layout.log(call).host.open("rb") as log:
        log.seek(max(log.seek(0, 2) - REPORT_BYTES, 0))
        for line in reversed(log.read(REPORT_BYTES).splitlines()):
            with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
                if b"total_cost_usd" in line and 0 <= (usd := float(json.loads(line)["total_cost_usd"])) <= MOST_USD:
                    return usd
    return 0


def command_line(program: Delegate, task: str) -> str:
    # With the space, no parser takes the task for an option or a subcommand.
    words = [f" {task}" if word == "{task}" else word for word in program.command]
    line = shlex.join(["timeout", "--kill-after=10", f"{program.timeout:f}", *words])
    return line if "{task}" in program.command else f"printf %s {shlex.quote(task)} | {line}"


def delegate_for(delegates: Delegates) -> Tool:
    """The tool, as an agent with these delegates is told of it."""
    description = f"{delegate.spec.description}\n{prompt('delegates', delegates=delegates)}"
    return replace(delegate, spec=delegate.spec.model_copy(update={"description": description}))
