"""The commands of time travel. A point is JOB, JOB@CYCLE or JOB@LABEL."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure.models.names import anchored
from perdure.text import counted, shorten
from perdure_cli.common import AsJson, JobId, Reason, as_json, remark, say, with_client
from perdure_cli.jobs import Watch, direct
from perdure_cli.summary import spend_of, state_of

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.branches import Branch, Comparison, Integrity
    from perdure.schema.jobs import Job

Point = Annotated[str, typer.Argument(metavar="POINT", help="JOB, JOB@CYCLE or JOB@LABEL.")]
AfterCycle = Annotated[str | None, typer.Option("--cycle", metavar="N", help="The cycle, if POINT does not name it.")]


def fork(
    point: Point,
    cycle: AfterCycle = None,
    steer: Annotated[str | None, typer.Option(help="What to tell the fork.")] = None,
    model: str | None = None,
    usd: Annotated[float | None, typer.Option(help="The fork's budget in dollars.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Make it, and leave it paused.")] = False,
    watch: Watch = False,
    json: AsJson = False,
) -> None:
    """Start a new job from after a cycle of another, with its files as they were."""
    fields = {"steer": steer, "model": anchored(model), "budget": {"usd": usd}, "paused": paused}
    direct(lambda client: client.branches.fork(*_split(point, cycle), **fields), json, watch=watch, starts_work=True)


def rewind(point: Point, cycle: AfterCycle = None, json: AsJson = False) -> None:
    """Take a paused job back to after a cycle, files and all. What it leaves stays in its tree."""
    job, to = _split(point, cycle)
    if to is None:
        raise Invalid("say where to, as in JOB@3")
    found = with_client(lambda client: client.branches.rewind(job, to), starts_work=True)
    if json or not found.settled:
        say(as_json(found) if json else f"Job {job} will be rewound once a worker takes it up.")
        return
    say("\n".join([f"Job {job} is back after cycle {found.rewinds[-1].to}, and paused.", *left_by(found)]))


def left_by(job: "Job") -> Iterator[str]:
    """What its last rewind left behind."""
    rewound = job.rewinds[-1]
    yield f"It left {job.id}@abandoned-{len(job.rewinds)}."
    if rewound.not_undone:
        calls = ", ".join(f"{count} of {tool}" for tool, count in rewound.not_undone.items())
        yield f"Not undone: whatever these calls did outside the snapshots: {calls}."
    if rewound.stayed:
        yield f"These could not be put back: {', '.join(rewound.stayed)}."


def inject(job: JobId, text: str, json: AsJson = False) -> None:
    """Tell a job an observation. Unlike a steer, it does not bind."""
    direct(lambda client: client.inject(job, text), json)


def reject(job: JobId, reason: Reason = None, json: AsJson = False) -> None:
    """Refuse the calls that a paused job is about to make."""
    direct(lambda client: client.reject(job, reason), json)


def diff(
    point: Point,
    later: Annotated[str | None, typer.Argument(metavar="[POINT]", help="A second point to compare with.")] = None,
    patch: Annotated[bool, typer.Option("--patch", help="Print only the files' change, for `git apply`.")] = False,
    branch: Annotated[str | None, typer.Option(metavar="NAME", help="Commit that to a new git branch here.")] = None,
    json: AsJson = False,
) -> None:
    """Show what a job changed, or how two points differ."""
    if not (patch or branch):
        found = with_client(lambda client: client.branches.diff(point, later))
        say(as_json(found) if json else "\n".join(_compared(found)))
        return
    data = with_client(lambda client: client.branches.patch(point, later))
    if branch:
        from perdure_cli.branches.git_branch import commit_to_branch

        job = with_client(lambda client: client.job((later or point).partition("@")[0]))
        commit_to_branch(data, branch, f"{shorten(job.goal, 72)}\n\nPerdure-Job: {job.id}")
        say(f"The change is on the new branch {branch}. Your files and index are untouched.")
    elif sys.stdout.isatty():
        say(data.decode(errors="replace"))
    else:
        sys.stdout.buffer.write(data)


def merge(
    job: JobId,
    into: Annotated[str | None, typer.Option(metavar="JOB", show_default="the job it was forked from")] = None,
    json: AsJson = False,
) -> None:
    """Merge a fork's files back. With any conflict, nothing is written and the exit code is 1."""
    merged = with_client(lambda client: client.branches.merge(job, into))
    if json:
        say(as_json(merged))
    elif merged.conflicts:
        say("\n  ".join(["Nothing was written. Both sides changed:", *merged.conflicts]))
    else:
        say("\n  ".join([f"Merged {counted(len(merged.changed), 'file')} into {merged.workspace}.", *merged.changed]))
    raise typer.Exit(1 if merged.conflicts else 0)


def tree(job: JobId, json: AsJson = False) -> None:
    """Show a job's forks, rewinds, labels and notes."""
    branches = with_client(lambda client: client.branches.tree(job))
    say(as_json({"items": branches}) if json else "\n".join(drawn(branches, None, "")))


def note(
    point: Point,
    text: Annotated[str | None, typer.Argument()] = None,
    label: Annotated[str | None, typer.Option(help="A name for the point.")] = None,
    json: AsJson = False,
) -> None:
    """Label a point, or write a note on it."""
    job, cycle = _split(point, None)
    if isinstance(cycle, str):
        raise Invalid("name the cycle by its number")
    noted = with_client(lambda client: client.branches.note(job, cycle, label=label, text=text))
    say(as_json(noted) if json else f"Noted at {job}@{noted.cycle}.")


def verify(job: Annotated[str | None, typer.Argument(help="Only this job.")] = None, json: AsJson = False) -> None:
    """Check the hash chains, blobs and snapshots of every job. Exits with 1 if any is damaged."""

    async def examine(client: "Client") -> list["Integrity"]:
        jobs = [job] if job else [found.id async for found in client.jobs(page=1000)]
        return [await client.branches.verify(each) for each in jobs]

    found = with_client(examine)
    faults = [f"Job {each.job}: {fault}" for each in found for fault in each.faults]
    whole = f"{counted(len(found), 'job')} and {sum(each.entries for each in found):,} entries are whole."
    say(as_json({"items": found}) if json else "\n".join(faults) or whole)
    if faults and not json:
        remark("`perdure restore` brings back a backup.")
    raise typer.Exit(1 if faults else 0)


def _split(point: str, given: str | None) -> tuple[str, int | str | None]:
    job, _, cycle = point.partition("@")
    cycle = cycle or given or ""
    return job, int(cycle) if cycle.isdecimal() else cycle or None


def _compared(found: "Comparison") -> Iterator[str]:
    if found.ancestor and found.before.job != found.after.job:
        yield f"They parted after {found.ancestor.job}@{found.ancestor.cycle}."
    for side in (found.before, found.after):
        passed = sum(item.status == "passed" for item in side.items)
        items = f", {passed} of {counted(len(side.items), 'item')} passed" if side.items else ""
        yield f"{side.job}@{side.cycle}: {counted(side.checks_passed, 'check')} passed{items}; ${side.usd:.2f} since"
        yield from (f"  {move.cycle:>4} {'; '.join(move.calls) or move.said}" for move in side.moves)
    for file in found.files:
        yield f"\n{file.change} {file.path}\n{file.diff.rstrip()}"
    if found.more_files:
        yield f"\n{found.more_files} more files differ; --patch has them all."
    elif not found.files:
        yield "\nNo file differs."


def drawn(branches: list["Branch"], parent: str | None, indent: str) -> Iterator[str]:

    for branch in (branch for branch in branches if branch.parent == parent):
        job = branch.job
        origin = f"└ @{job.forked_at} " if job.forked_from else ""
        yield f"{indent}{origin}{job.id}  {state_of(job)} ({spend_of(job)})"
        yield from (f"{indent}    @{each.at} rewound to @{each.to}" for each in job.rewinds if not each.trouble)
        for each in branch.notes:
            yield f"{indent}    @{each.cycle} {' '.join(filter(None, (each.label and f'[{each.label}]', each.text)))}"
        yield from drawn(branches, job.id, indent + "  ")
