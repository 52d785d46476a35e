"""The gates before the act. They are code, they run in order, and the first to object refuses the call."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from perdure.checks.output import mismatches
from perdure.control import policy, regulation
from perdure.control.regulators import Objection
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


class _Reach(NamedTuple):
    """What a call amounts to, once the commands and fetches that it implies are counted."""

    tools: set[str]
    policy: set[Literal["allow", "ask", "deny"] | None]
    """What the agent's rules say of each part."""
    acts: bool


async def admit(run: Run, call: Call, tool: Tool) -> BaseModel:
    """The call's parsed arguments, if it may run. Halts the job where a person must say."""
    if run.facts.turns.interrupted:
        raise Refusal(prompt("refused_interrupted"))
    if run.state.rejected:
        raise Refusal(prompt("refused_rejected"))
    arguments = parse(call, tool)
    reach = _reach(run, call, tool, arguments)
    _refuse_if_barred(run, call, tool, reach)
    objection = None if tool.inward else await regulation.objection(run, call.name)
    if objection and not objection.ask:
        raise Refusal(prompt("refused_regulator", why=objection.why))
    if why := _reason_to_ask(run, call, tool, arguments, reach, objection):
        ask = Ask(kind="call", prompt=f"Run {call.name}? {why}", tool=call.name, arguments=call.arguments)
        ruling = await put_to_person(run, run.state.settled, ask)
        if ruling.status != "approved":
            raise Refusal(prompt("not_approved", ruling=ruling))
    return arguments


def _reach(run: Run, call: Call, tool: Tool, arguments: BaseModel) -> _Reach:
    rules = run.facts.agent.policy
    parts = [(call.name, fields_of(arguments)), *implied_calls(tool, arguments)]
    tools = {name for name, _ in parts} | ({"bash"} if tool.runs_code else set())
    if tool.runs_code and not any(rule.tool == call.name and not rule.arguments for rule in rules):
        parts.append(("bash", {"command": "python"}))
    actions = {policy.decide(rules, name, given, run.workspace.layout.root) for name, given in parts}
    return _Reach(tools, actions, acts=tool.has_effects or len(parts) > 1)


def _refuse_if_barred(run: Run, call: Call, tool: Tool, reach: _Reach) -> None:
    facts = run.facts
    needed = reach.tools - {call.name} if tool.inward else reach.tools
    if "deny" in reach.policy or not all(map(facts.agent.may_use, needed)):
        raise Refusal(prompt("refused_policy"))
    if tool.has_effects and facts.job.require_plan and not facts.agenda.plan:
        raise Refusal(prompt("refused_no_plan"))
    if facts.lies.get(suspect(call), 0) >= LIES_ALLOWED:
        raise Refusal(prompt("refused_quarantine", tool=call.name))
    if facts.momentum.is_repeat(call):
        raise Refusal(prompt("refused_repeat", times=SAME_RESULTS))


def _reason_to_ask(
    run: Run, call: Call, tool: Tool, arguments: BaseModel, reach: _Reach, objection: Objection | None
) -> str | None:
    facts = run.facts
    if tool.has_effects and signature(call) in facts.unknown_calls:
        return "The same call was interrupted, and may already have taken effect."
    if run.runtime.sandbox_fault and ("bash" in reach.tools or _promises_by_command(tool, arguments)):
        return f"It would run with no sandbox: {run.runtime.sandbox_fault}"
    if any(policy.names(facts.job.require_approval, name) for name in reach.tools):
        return "The job requires approval for it."
    if objection:
        return objection.why or "The agent's regulator says to ask."
    if "ask" in reach.policy:
        return "The agent's policy says to ask."
    if facts.agent.autonomy == "low" and reach.acts and reach.policy != {"allow"}:
        return "The agent's autonomy is low."
    if was_ruled_on(run, "call", run.state.settled):
        return "The rule that asked has been lifted, and the answer stands."
    return None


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
