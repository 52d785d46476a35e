"""The gates before the act. They are code, they run in order, and the first to object refuses the call."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from perdure.checks.output import mismatches
from perdure.control import policy, regulation
from perdure.journal.fold import suspect
from perdure.journal.momentum import SAME_RESULTS, signature
from perdure.models.conversation import Call
from perdure.people import put_to_person, was_ruled_on
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.approvals import Ask
from perdure.schema.checks import CommandCheck
from perdure.text import shorten
from perdure.tools.base import AsGiven, Tool, fields_of

LIES_ALLOWED = 2
"""A liar gets one retry."""


class Refusal(Exception):
    """The message is for the model."""


async def admit(run: Run, call: Call, tool: Tool) -> BaseModel:
    """The call's parsed arguments, if it may run. Halts the job where a person must say."""
    if run.facts.turns.interrupted:
        raise Refusal(prompt("refused_interrupted"))
    if run.state.rejected:
        raise Refusal(prompt("refused_rejected"))
    facts, arguments = run.facts, parse(call, tool)
    acts = [(call.name, fields_of(arguments)), *implied_calls(tool, arguments)]
    names = {name for name, _ in acts} | ({"bash"} if tool.runs_code else set())
    if tool.runs_code and not any(rule.tool == call.name and not rule.arguments for rule in facts.agent.policy):
        acts.append(("bash", {"command": "python"}))
    actions = {policy.decide(facts.agent.policy, name, given, run.workspace.layout.root) for name, given in acts}

    if "deny" in actions or not all(facts.agent.may_use(n) for n in names if not (tool.inward and n == call.name)):
        raise Refusal(prompt("refused_policy"))
    if tool.has_effects and facts.job.require_plan and not facts.agenda.plan:
        raise Refusal(prompt("refused_no_plan"))
    if facts.lies.get(suspect(call), 0) >= LIES_ALLOWED:
        raise Refusal(prompt("refused_quarantine", tool=call.name))
    if facts.momentum.is_repeat(call):
        raise Refusal(prompt("refused_repeat", times=SAME_RESULTS))
    objection = None if tool.inward else await regulation.objection(run, call.name)
    if objection and not objection.ask:
        raise Refusal(prompt("refused_regulator", why=objection.why))

    if signature(call) in facts.unknown_calls and tool.has_effects:
        why = "The same call was interrupted, and may already have taken effect."
    elif run.runtime.sandbox_fault and ("bash" in names or _promises_by_command(tool, arguments)):
        why = f"It would run with no sandbox: {run.runtime.sandbox_fault}"
    elif any(policy.names(facts.job.require_approval, name) for name in names):
        why = "The job requires approval for it."
    elif objection:
        why = objection.why
    elif "ask" in actions:
        why = "The agent's policy says to ask."
    elif facts.agent.autonomy == "low" and (tool.has_effects or len(acts) > 1) and actions != {"allow"}:
        why = "The agent's autonomy is low."
    elif was_ruled_on(run, "call", run.state.settled):
        why = "The rule that asked has been lifted, and the answer stands."
    else:
        return arguments

    ask = Ask(kind="call", prompt=f"Run {call.name}? {why}", tool=call.name, arguments=call.arguments)
    ruling = await put_to_person(run, run.state.settled, ask)
    if ruling.status != "approved":
        raise Refusal(prompt("not_approved", ruling=ruling))
    return arguments


def _promises_by_command(tool: Tool, arguments: BaseModel) -> bool:
    return bool(tool.postcondition and isinstance(tool.postcondition(arguments), CommandCheck))


def parse(call: Call, tool: Tool) -> BaseModel:
    try:
        faults = _against_schema(call, tool) if tool.arguments is AsGiven else []
        if not faults:
            return tool.arguments.model_validate(call.arguments)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
    raise Refusal(prompt("refused_arguments", faults=[shorten(fault, 300) for fault in faults]))


def _against_schema(call: Call, tool: Tool) -> list[str]:
    try:
        return mismatches(json.dumps(call.arguments), tool.spec.input_schema)[:5]
    except Exception:  # The schema is a stranger's, and can be broken in many ways. Its tool must then judge.
        return []


def implied_calls(tool: Tool, arguments: BaseModel) -> list[tuple[str, dict[str, Any]]]:
    """A check that the model writes runs a command or fetches a URL as surely as a tool does."""
    return [] if tool.arguments is AsGiven else list(_implied_calls(arguments.model_dump()))


def _implied_calls(value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, list):
        for item in value:
            yield from _implied_calls(item)
    elif isinstance(value, dict):
        if value.get("kind") == "command" and "command" in value:
            yield "bash", {"command": value["command"]}
        elif value.get("kind") == "http" and "url" in value:
            yield "fetch", {"url": value["url"]}
        elif value.get("kind") in ("file_exists", "file_contains") and value.get("path"):
            yield "read", {"path": value["path"]}
        else:
            yield from _implied_calls(list(value.values()))
