"""Putting a call to the extensions' gates, ahead of every other rule. Whatever goes wrong, it does not run."""

import json
import logging
from copy import deepcopy
from typing import Any

from perdure.control.admission import Refusal, implied_calls, parse
from perdure.extensions import registry
from perdure.extensions.extension import Hook
from perdure.extensions.hooks import view_of
from perdure.extensions.views import Block, ToolCall
from perdure.journal.entries import Hooked
from perdure.models.conversation import Call
from perdure.people import was_asked
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.text import clean_json, head_and_tail
from perdure.tools.base import Tool
from perdure.workspace.runner.claims import call_id

log = logging.getLogger(__name__)


async def pass_gates(run: Run, tool: Tool, key: str) -> Call:
    """The next call, as it is to run. A rewrite is committed first, and no later attempt makes another."""
    loaded, state = registry.current, run.state
    for broken in loaded.broken_gates:
        detail = f"the gate {broken.name} did not load: {broken.fault}. Mend it, reload the extensions and resume."
        raise Halt(status="blocked", reason="stuck", detail=detail)
    gates = loaded.offers.hooks.get("before_call")
    if not gates or state.rejected:
        return state.pending[0]

    parse(state.pending[0], tool)  # No gate need look at arguments that the tool would refuse.
    if not state.rewritten_by:
        await _rewrite(run, tool, key, gates)
    call = state.pending[0]
    if state.rewritten_by:
        # The others may have seen only what it was before.
        for gate in gates:
            if gate.name not in state.rewritten_by:
                await _ask(run, gate, _shown(tool, call.arguments))
    for name, arguments in implied_calls(tool, parse(call, tool)):
        for gate in gates:
            if await _ask(run, gate, ToolCall(name, arguments, name == "bash", name == "bash")) != arguments:
                raise Refusal(prompt("gate_cannot_rewrite", hook=gate.name, why=f"a check's {name}"))
    return call


async def _rewrite(run: Run, tool: Tool, key: str, gates: list[Hook]) -> None:
    state, by = run.state, list[str]()
    arguments = state.pending[0].arguments
    for gate in gates:
        if (answer := await _ask(run, gate, _shown(tool, arguments))) != arguments:
            arguments, by = answer, [*by, gate.name]
    if not by:
        return
    if state.intended or was_asked(run, "call", state.settled) or run.workspace.record(call_id(key)):
        raise Refusal(prompt("gate_cannot_rewrite", hook=by[0], why="a call that was already begun or put to a person"))
    shown = head_and_tail(run.runtime.vault.mask(json.dumps(arguments, ensure_ascii=False)), 2000)
    note = prompt("gate_rewrote", hooks=by, tool=tool.spec.name, arguments=shown)
    run.add(Hooked(event="before_call", by=by, arguments=arguments, notes=[note]))
    await run.gate()


def _shown(tool: Tool, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall(tool.spec.name, arguments, tool.has_effects, tool.runs_code or tool.spec.name == "bash")


async def _ask(run: Run, gate: Hook, call: ToolCall) -> dict[str, Any]:
    """The arguments with which this gate lets the call pass."""
    try:
        answer = await gate.function(view_of(run), deepcopy(call))
        if not isinstance(answer, Block):
            given = dict(call.arguments if answer is None else answer.arguments)
            passed: dict[str, Any] = clean_json(json.loads(json.dumps(given, allow_nan=False))) if answer else given
            return passed
    except Exception as error:
        log.exception("the gate %s failed, so the call is blocked", gate.name)
        raise Refusal(prompt("gate_failed", hook=gate.name, error=type(error).__name__)) from None
    raise Refusal(prompt("gate_blocked", hook=gate.name, reason=answer.reason))
