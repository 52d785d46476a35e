"""Reading the job's senses, all at once, and telling the model only what has changed."""

import asyncio

from perdure.errors import ToolError
from perdure.extensions.probes import run_probe
from perdure.journal.momentum import fingerprint
from perdure.prompts import prompt
from perdure.run import Run, now
from perdure.schema.senses import CommandSense, ExtensionSense, FileSense, Sense, UrlSense
from perdure.text import clean, head_and_tail
from perdure.workspace import View
from perdure.workspace.excerpt import ends

SECONDS = 5
EACH = 4000
TOGETHER = 16_000
"""Characters."""


async def perceive(run: Run) -> tuple[dict[str, str], list[str]]:
    """A fingerprint of each reading taken, by its sense's; and notes of those that differ from the last."""
    facts = run.facts
    senses = {fingerprint(sense): sense for sense in (*facts.agent.senses, *facts.job.senses)}
    due = {
        key: sense
        for key, sense in senses.items()
        if key not in facts.sensed or (now() - facts.sensed[key][1]).total_seconds() >= sense.every_seconds
    }
    if not due:
        return {}, []
    room = min(EACH, TOGETHER // len(senses))
    texts = await asyncio.gather(*(_reading(run, sense, room) for sense in due.values()))
    readings = {key: fingerprint(text) for key, text in zip(due, texts, strict=True)}
    return readings, [
        prompt("sensed", sense=due[key], text=text, first=key not in facts.sensed)
        for key, text in zip(due, texts, strict=True)
        if key not in facts.sensed or facts.sensed[key][0] != readings[key]
    ]


async def _reading(run: Run, sense: Sense, room: int) -> str:
    try:
        text = await _read(run, sense, room)
    except (ToolError, OSError) as error:
        text = f"[It cannot be read: {error}]"
    return head_and_tail(run.runtime.vault.mask(clean(text)), room)


async def _read(run: Run, sense: Sense, room: int) -> str:
    workspace = run.workspace
    match sense:
        case FileSense():
            with workspace.open(sense.path) as file:
                return ends(file, room - 100, run.runtime.vault.mask, "")
        case CommandSense():
            if run.runtime.sandbox_fault:
                raise ToolError("no sandbox can start")
            ran = await workspace.run_apart(sense.command, timeout=SECONDS, view=View(), env=run.secrets)
            if ran.timed_out:
                raise ToolError(f"it took more than {SECONDS} s")
            return ran.output + (f"[exit code {ran.exit_code}]" if ran.exit_code else "")
        case ExtensionSense():
            try:
                return str(await asyncio.wait_for(run_probe(sense, run.scene()), SECONDS))
            except TimeoutError:
                raise ToolError(f"it took more than {SECONDS} s") from None
        case UrlSense():
            fetched = await workspace.get(sense.url, timeout=SECONDS)
            return f"[status {fetched.status}]\n{fetched.body.decode(errors='replace')}"
