"""A job's shelf of self-written tools, and calling one. A name on the shelf keeps its version until the job ends."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from perdure.errors import ToolError
from perdure.journal.catalog import Listing, Shelf
from perdure.prompts import prompt
from perdure.run import Run
from perdure.store import tools
from perdure.tools.base import AsGiven, Result, Tool
from perdure.tools.context import JobContext
from perdure.tools.own.running import Ran, run_python
from perdure.tools.shelves import shelve

SHELF = "own"


async def restock(run: Run, wanted: str | None) -> None:
    """At the job's start; after that only when the model looks for something, which may be another job's work."""
    if wanted is None and run.state.epoch:
        return
    known = run.facts.shelves.get(SHELF, Shelf()).tools
    usable = await tools.usable(run.lease.database, run.lease.agent)
    shelve(run, SHELF, [listing for listing in usable if listing.spec.name not in known], quietly=True)


def tool(run: Run, shelf: str, listing: Listing) -> Tool:
    return Tool(listing.spec, "claimed", AsGiven, partial(_call, listing), runs_code=True)


async def _call(listing: Listing, context: JobContext, /, **arguments: Any) -> Result:
    run, name, number = context.run, listing.spec.name, int(listing.ref)
    database = run.lease.database
    stored = await tools.runnable(database, number, run.lease.agent)
    # An earlier attempt may have begun this very call, and then its result is owed.
    if stored.withdrawn and await context.workspace.void(context.key):
        shelve(run, SHELF, drop=[name], quietly=True)
        raise ToolError(prompt("tool_withdrawn", name=name, why=stored.withdrawn))

    task = {"do": "call", "arguments": arguments}
    result = result_of(await run_python(context, run.facts.agent.tool_limits, stored.source, name, [task]))
    if result.ok and stored.errors:
        await tools.record_success(database, number)
    elif not (result.ok or result.unknown) and await tools.record_failure(database, number, context.key):
        shelve(run, SHELF, drop=[name], quietly=True)
        return replace(result, text=f"{result.text}\n{prompt('tool_retired', name=name, times=tools.RETIRE_AT)}")
    return result


def result_of(ran: Ran, nothing: str = "null") -> Result:
    if not ran.answers:
        return Result(f"{ran.printed}\n{prompt('python_lost')}".lstrip(), ok=False, unknown=True)
    value, error = ran.answers[0].value, ran.answers[0].error
    if error is not None:
        text = error
    elif isinstance(value, str):
        text = value
    else:
        text = nothing if value is None else json.dumps(value, ensure_ascii=False)
    return Result("\n".join(filter(None, (ran.printed, text))), ok=error is None)
