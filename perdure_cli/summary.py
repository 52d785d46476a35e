"""A job as a whole: its state, spend and checks in words, and its exit code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn

import typer

from perdure.text import counted, head_and_tail, shorten
from perdure_cli.common import as_json, remark, say

if TYPE_CHECKING:
    from perdure.schema.jobs import CheckReport, Job


def state_of(job: "Job") -> str:
    return ": ".join(filter(None, (job.status, job.reason or job.outcome)))


def spend_of(job: "Job") -> str:
    below = f", ${job.children_usd:.2f} of it by {counted(job.children, 'child', 'children')}" if job.children else ""
    return f"{counted(job.cycles, 'cycle')}, {counted(job.usage.tokens, 'token')}, ${job.usage.usd:.2f}{below}"


def exit_code(job: "Job") -> int:
    if job.reason == "budget":
        return 3
    if job.status in ("paused", "blocked"):
        return 2
    return 0 if job.outcome in ("verified", "unverified") else 1


def conclude(job: "Job", json: bool) -> NoReturn:
    if json:
        print(as_json(job))
    else:
        if job.result:
            say(f"\n{job.result}")
        remark("\n" + "\n".join(summary(job)))
    raise typer.Exit(exit_code(job))


def summary(job: "Job") -> Iterator[str]:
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
    elif job.reason == "question":
        yield f"See it with `perdure approvals {job.id}`, then `perdure answer {job.id} TEXT`."
    elif job.reason == "approval":
        yield f"See it with `perdure approvals {job.id}`, then `perdure approve {job.id}` or `deny`."
    elif job.status == "paused" or (job.status == "blocked" and job.reason != "budget"):
        yield ways_on(job)


def ways_on(job: "Job") -> str:
    if job.conversation:
        return f"Go on with that conversation by `perdure chat --resume {job.id}`, or end it by `perdure end {job.id}`."
    go_on = f"resume {job.id} --watch" if job.settled else f"watch {job.id}"
    return f"Go on with `perdure {go_on}`, or end it with `perdure cancel {job.id}`."


def check_line(check: "CheckReport") -> str:
    fields = check.model_extra or {}
    subject = next((fields[name] for name in ("command", "path", "url", "rubric", "prompt") if fields.get(name)), "")
    found = {True: "passed", False: "failed", None: "not run"}[check.passed]
    return f"  {found:<8} {check.kind}: {shorten(str(subject), 100)}" + (" (a judgement)" if check.judgement else "")
