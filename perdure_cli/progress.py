"""A job as a terminal shows it: entry by entry while it runs, and as a whole when it stops."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

import typer
from rich.console import Console
from rich.text import Text

from perdure.client import Client
from perdure.journal import entries as e
from perdure.journal.catalog import unwrapped
from perdure.journal.messages import Say, Steer, Tidings
from perdure.journal.momentum import resource
from perdure.models.conversation import Call, Prose
from perdure.schema.jobs import CheckReport, Job
from perdure.text import head_and_tail, printable, shorten
from perdure_cli.common import as_json, remark, say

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
        match entry:
            case e.Decide():
                for part in entry.parts:
                    if isinstance(part, Prose):
                        yield "", ("claims: " if entry.stop == "done" else "") + shorten(part.text, 200)
                    elif isinstance(part, Call):
                        call = unwrapped(part)
                        yield "cyan", f"{shorten(call.name, 64)} {shorten(resource(call), 120)}"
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
                    yield (
                        ("green", f"check {key} passed")
                        if found.passed
                        else ("red", f"check {key} failed: {last_words}")
                    )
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


def state_of(job: Job) -> str:
    return ": ".join(filter(None, (job.status, job.reason or job.outcome)))


def spend_of(job: Job) -> str:
    below = f"; {job.children} children, ${job.children_usd:.2f}" if job.children else ""
    return f"{job.cycles} cycles, {job.usage.tokens:,} tokens, ${job.usage.usd:.2f}{below}"


def exit_code(job: Job) -> int:
    if job.reason == "budget":
        return 3
    if job.status in ("paused", "blocked"):
        return 2
    return 0 if job.outcome in ("verified", "unverified") else 1


def conclude(job: Job, json: bool) -> None:
    if json:
        print(as_json(job))
    else:
        if job.result:
            say(f"\n{job.result}")
        remark("\n" + "\n".join(summary(job)))
    raise typer.Exit(exit_code(job))


def summary(job: Job) -> Iterator[str]:
    yield f"{state_of(job)} ({spend_of(job)})"
    if job.detail:
        yield job.detail
    if job.wakes_at and job.status == "waiting":
        yield f"Goes on at {job.wakes_at.astimezone():%c}."
    yield from map(check_line, job.checks)
    for item in job.items:
        yield f"  {item.status:<8} {item.id}. {shorten(item.title, 100)}"
        if item.deferral and item.status == "deferred":
            yield f"           {item.deferral.reason} Needs: {item.deferral.unblock}"
    for change in job.changes:
        yield f"  {change.change:<8} {change.path} ({(change.allowed or 'not allowed').replace('_', ' ')})"
    yield from (f"  alert    {alert}" for alert in job.alerts)
    if job.snapshot_trouble:
        yield f"Its files cannot be forked or rewound. {job.snapshot_trouble}"
    if job.handoff:
        yield "\n" + head_and_tail(job.handoff, 4000)
    if job.outcome == "unverified" and job.cycles:
        yield "The job had no checks, so this is only the model's word. Give one with --check."
    elif job.reason in ("approval", "question"):
        verbs = (
            f"`perdure answer {job.id} TEXT`" if job.reason == "question" else f"`perdure approve {job.id}` or `deny`"
        )
        yield f"See it with `perdure approvals {job.id}`, then {verbs}."
    elif job.status == "paused" or (job.status == "blocked" and job.reason != "budget"):
        yield ways_on(job)


def ways_on(job: Job) -> str:
    if job.conversation:
        return f"Go on with that conversation by `perdure chat --resume {job.id}`, or end it by `perdure end {job.id}`."
    go_on = f"resume {job.id} --watch" if job.settled else f"watch {job.id}"
    return f"Go on with `perdure {go_on}`, or end it with `perdure cancel {job.id}`."


def check_line(check: CheckReport) -> str:
    fields = check.model_extra or {}
    subject = next((fields[name] for name in ("command", "path", "url", "rubric", "prompt") if fields.get(name)), "")
    found = {True: "passed", False: "failed", None: "not run"}[check.passed]
    return f"  {found:<8} {check.kind}: {shorten(str(subject), 100)}" + (" (a judgement)" if check.judgement else "")
