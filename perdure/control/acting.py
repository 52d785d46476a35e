"""Carrying out the next call, at most once however often it is attempted."""

import errno
import logging
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace

from pydantic import BaseModel

from perdure import checks
from perdure.branches import saving
from perdure.control.admission import Refusal, admit, parse
from perdure.control.budget import cut_short
from perdure.control.gates import pass_gates
from perdure.control.interrupting import stop_command
from perdure.control.promises import weigh
from perdure.errors import Fenced, ToolError, Unavailable
from perdure.journal.entries import Act, Intent
from perdure.journal.momentum import fingerprint
from perdure.models.conversation import Call, Image
from perdure.prompts import prompt
from perdure.run import Drained, Halt, Run, now
from perdure.text import clean, head_and_tail, shorten
from perdure.tools.base import RESULT_LIMIT, NotYet, Result, Tool
from perdure.tools.catalog import tool_named, tools_of
from perdure.tools.context import JobContext
from perdure.tools.suppliers import restock
from perdure.workspace.holds import holding, is_held

LEASE_SECONDS = 2
"""Well inside the time after which a silent worker's job goes to another."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Attempt:
    tool: str
    """A name from the catalogue, never one that the model made up."""
    result: Result
    refused: bool = False


async def act(run: Run) -> Attempt:
    call = run.state.pending[0]
    tool = tool_named(run, call.name)
    if acted := run.state.acted:  # The job halted while a model or a person weighed the call's promise.
        promise = tool.postcondition(parse(call, tool)) if tool and tool.postcondition else None
        return Attempt(acted.tool, Result(acted.text, ok=acted.ok, promise=promise))
    if not (tool or run.state.intended or run.surroundings):
        await run.unless_drained(restock(run, call.name))
        await run.gate()
        tool = tool_named(run, call.name)
    if tool:
        run.doing = f"act: {call.name}"
        attempt = await _attempt(run, call, tool)
    else:
        refusal = prompt("refused_unknown_tool", name=shorten(call.name, 80), tools=list(tools_of(run)))
        attempt = Attempt("unknown", Result(refusal, ok=False, unknown=run.state.intended), not run.state.intended)
    await write_down(run, attempt)
    return attempt


def key_of(run: Run) -> str:
    """A journal that was restored reaches the same positions again, so the call's own id tells the two apart."""
    state = run.state
    return f"{run.lease.job}-{state.decision}-{state.settled + 1}-{fingerprint(state.pending[0].id)[:6]}"


async def _attempt(run: Run, call: Call, tool: Tool) -> Attempt:
    if run.facts.restored and tool.has_effects:
        return Attempt(call.name, Result(prompt("maybe_before_restore"), ok=False, unknown=True))
    if run.state.intended and (settled := await _recover(run, call, tool)):
        return Attempt(call.name, settled)
    try:
        arguments = await admit(run, await pass_gates(run, tool, key_of(run)), tool)
    except Refusal as refusal:
        # The rules may have changed since an earlier attempt started this very call.
        if tool.repeat != "claimed" or await run.workspace.void(key_of(run)):
            return Attempt(call.name, Result(str(refusal), ok=False), refused=True)
        arguments = parse(run.state.pending[0], tool)
        if run.facts.turns.interrupted:
            return Attempt(call.name, await _stop(run, tool, arguments))
    return Attempt(call.name, await _carry_out(run, tool, arguments))


async def _stop(run: Run, tool: Tool, arguments: BaseModel) -> Result:
    """End a command that is under way, and collect what it has printed."""
    await stop_command(run.workspace, key_of(run))
    result = await _call(run, tool, arguments)
    return result if result.ok else Result(prompt("stopped", text=result.text), ok=False)


async def _carry_out(run: Run, tool: Tool, arguments: BaseModel) -> Result:
    if tool.has_effects and not (run.guarded or run.surroundings):
        await checks.record(run.scene())
        await saving.before_first_effect(run)
        run.guarded = True
    if tool.prepare:
        try:
            await run.unless_drained(tool.prepare())
        except ToolError as error:
            return Result(str(error), ok=False)
        await run.lease.refresh()  # It may have taken long enough for a person to say stop.
        await run.gate()
    with holding(run.lease.folder, key_of(run)) if tool.repeat == "probed" else nullcontext():
        if tool.repeat in ("probed", "unsafe"):
            await _declare(run)
        result = await _call(run, tool, arguments)
    if result.unknown and tool.repeat == "unsafe":
        return await _probe(run, tool, arguments, prompt("found_landed_later", text=result.text)) or result
    return result


async def _recover(run: Run, call: Call, tool: Tool) -> Result | None:
    """Settle a call that an earlier attempt may have made. None means that it is safe to make again."""
    arguments, in_hand = parse(call, tool), is_held(run.lease.folder, key_of(run))
    if landed := await _probe(run, tool, arguments, prompt("found_landed")):
        return landed
    # The effect may be absent only because it is still on its way: an unsafe call's, or a frozen worker's.
    if tool.repeat == "probed" and not in_hand and tool.postcondition and tool.postcondition(arguments):
        return None
    return Result(prompt("interrupted"), ok=False, unknown=True)


async def _probe(run: Run, tool: Tool, arguments: BaseModel, text: str) -> Result | None:
    """The result of a call whose answer was lost, if its effect is there."""
    promise = tool.postcondition(arguments) if tool.postcondition else None
    return Result(text, promise=promise) if promise and (await weigh(run, promise, None)).passed else None


async def _declare(run: Run) -> None:
    """No sandbox guards this call's key, so the journal must; and a worker that has just thawed must find out first."""
    run.add(Intent(key=key_of(run)))
    asked = time.monotonic()
    await run.commit(if_no_mail=True)
    while time.monotonic() - asked > LEASE_SECONDS:
        asked = time.monotonic()
        await run.lease.refresh()


async def _call(run: Run, tool: Tool, arguments: BaseModel) -> Result:
    assert run.state.since is not None
    context = JobContext(
        key=key_of(run),
        workspace=run.workspace,
        since=run.state.since,
        interrupted=bool(run.facts.news),
        secrets=run.secrets,
        mask=run.runtime.vault.mask,
        run=run,
    )
    try:
        work = tool.run(context, arguments)
        result = await (run.unless_drained(work) if tool.repeat == "claimed" else work)
    except NotYet as wait:
        reason = "command" if wait.command else "timer"
        raise Halt(status="waiting", reason=reason, until=cut_short(run, wait.until), command=wait.command) from None
    except ToolError as error:
        return Result(str(error), ok=False)
    except (Halt, Drained, Fenced, Unavailable):
        raise
    except Exception as error:
        if tool.repeat == "claimed" or getattr(error, "errno", None) == errno.ENOSPC:
            raise  # Not the tool's fault but its host's, and the claim makes another attempt safe.
        log.warning("tool %s raised %s", tool.spec.name, type(error).__name__)
        return Result(f"{type(error).__name__}: {error}", ok=False, unknown=tool.repeat == "unsafe")
    if result.ok and not result.promise and tool.postcondition:
        return replace(result, promise=tool.postcondition(arguments))
    return result


async def write_down(run: Run, attempt: Attempt) -> None:
    result, key, text = attempt.result, key_of(run), attempt.result.text
    # No one result may crowd a small window.
    limit = min(RESULT_LIMIT, await run.runtime.models.get(run.model_name).window() * 3 // 4)
    if len(text) > limit:
        text = run.runtime.vault.mask(clean(text))
        text = prompt("too_long", text=head_and_tail(text, limit), whole=run.workspace.keep(f"{key}-whole", text))
    images = [Image(media_type=kind, blob=await run.lease.put_blob(data)) for kind, data in result.images]
    seconds = round((now() - (run.state.since or now())).total_seconds(), 4)
    changes = not (attempt.refused or run.surroundings) and _may_change_files(run, attempt.tool)
    run.add(Act(tool=attempt.tool, key=key, ok=result.ok, text=text, images=images, seconds=seconds, changes=changes))


def _may_change_files(run: Run, name: str) -> bool:
    """A wait may, since a command can be at work meanwhile."""
    tool = tool_named(run, name)
    return bool(tool and tool.has_effects) or (
        name == "wait" and not run.facts.tally.keys().isdisjoint(("bash", "delegate"))
    )
