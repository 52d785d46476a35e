"""A running job, told entry by entry."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from perdure.client import Client
from perdure.journal import entries as e
from perdure.journal.brief import in_brief
from perdure.journal.messages import Say, Steer, Tidings
from perdure.models.conversation import Call, Prose
from perdure.schema.jobs import Job
from perdure.text import printable, shorten
from perdure_cli.common import remark
from perdure_cli.summary import spend_of, state_of

BACKLOG = 400
"""How many entries back watching begins."""
_VERDICT_STYLES = {"failed": "yellow", "refused": "yellow", "lied": "red", "unknown": "red"}


class Narrator:
    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, soft_wrap=True)
        self.seq = 0
        self._last: e.Act | None = None

    def tell(self, entry: e.Entry) -> None:
        self.seq = entry.seq
        for style, line in self.lines(entry):
            self.console.print(Text.assemble((f"{entry.cycle:>4} ", "dim"), (printable(line), style)))

    def lines(self, entry: e.Entry) -> Iterator[tuple[str, str]]:
        """Each with its style."""
        match entry:
            case e.Decide():
                for part in entry.parts:
                    if isinstance(part, Prose):
                        yield "", ("claims: " if entry.stop == "done" else "") + shorten(part.text, 200)
                    elif isinstance(part, Call):
                        yield "cyan", in_brief(part, 120)
            case e.Stock() if entry.trouble:
                yield "yellow", f"{entry.shelf} cannot be reached: {shorten(entry.trouble, 200)}"
            case e.Briefing():
                yield from (("yellow", f"skill left out: {shorten(fault, 300)}") for fault in entry.faults)
            case e.Hooked() if entry.by:
                yield "yellow", f"rewritten by {', '.join(entry.by)}"
            case e.Act():
                self._last = entry
            case e.Judge() if entry.verdict in _VERDICT_STYLES and self._last:
                said = entry.note if entry.verdict == "lied" else " ".join(self._last.text.strip().splitlines()[-2:])
                yield _VERDICT_STYLES[entry.verdict], f"  {entry.verdict}: {shorten(said, 160)}"
            case e.Checked():
                for key, found in entry.findings.items():
                    last_words = shorten(" ".join(found.output.strip().splitlines()[-3:]), 160)
                    if found.passed:
                        yield "green", f"check {key} passed"
                    else:
                        yield "red", f"check {key} failed: {last_words}"
                if entry.sent_back:
                    yield "yellow", "sent back to work"
            case e.Reflect() if entry.warning:
                yield "yellow", "warned: no progress"
            case e.Spawn():
                yield "cyan", f"job {entry.child} started, for {entry.agent}"
            case e.Fallback():
                yield "yellow", f"going on with {entry.model}: {shorten(entry.cause, 160)}"
            case e.Fork():
                yield "magenta", f"forked from {entry.source}"
            case e.Rewind() if not entry.rewound.trouble:
                yield "magenta", f"rewound to cycle {entry.rewound.to}"
            case e.Deliberate():
                yield "magenta", "coached" if entry.rescue else "drafted and criticised"
            case e.Critique() if entry.notes:
                yield "yellow", f"critic: {shorten(entry.reason, 160)}"
            case e.Watch() if entry.notes:
                yield from (("yellow", f"watchdog: {shorten(alert, 160)}") for alert in entry.alerts.values())
            case e.Epoch() if entry.cause not in ("start", "change", "rewind"):
                yield "dim", "conversation compacted"
            case e.Input() if isinstance(entry.message, Steer | Say):
                yield "magenta", f"steered: {shorten(entry.message.text, 160)}"
            case e.Input() if isinstance(entry.message, Tidings):
                yield "magenta", f"{entry.message.by}: {shorten(entry.message.data, 160)}"
            case e.Precheck():
                yield "dim", f"precheck: {shorten(entry.tidings.data, 160)}"
            case e.Standing() if entry.status in ("queued", "waiting"):
                until = f" until {entry.until.astimezone():%X}" if entry.until else ""
                yield "dim", f"{entry.status}{until}: {shorten(entry.detail or entry.reason or '', 200)}"


async def follow(client: Client, job: Job) -> Job:
    """Show the job's entries until it is paused, blocked or ended."""
    narrator = Narrator()
    narrator.seq = max(job.entries - BACKLOG, 0)
    remark(f"Job {job.id}, in {job.workspace}")

    async def narrate() -> None:
        async for entry in client.events(job.id, after=narrator.seq):
            narrator.tell(entry)

    narration, stranded = asyncio.create_task(narrate()), 0
    try:
        with narrator.console.status("starting") as status:
            while not job.settled:
                job = await client.wait(job.id, timeout=2)
                status.update(Text(f"{state_of(job)} · {spend_of(job)}"))
                stranded = stranded + 1 if job.reason == "no_worker" else 0
                if stranded == 5:  # Not at once: a service that has just started is still bringing up its own.
                    remark(f"waiting: {job.detail}")
    finally:
        narration.cancel()
        with suppress(asyncio.CancelledError):
            await narration
    if narrator.seq < job.entries:
        async for entry in client.journal(job.id, after=narrator.seq):
            narrator.tell(entry)
    return job
