"""The commands that read and direct jobs."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.models.names import anchored
from perdure.text import counted, head_and_tail, shorten
from perdure_cli.common import AsJson, JobId, as_json, listing, remark, say, with_client
from perdure_cli.run import until_settled
from perdure_cli.summary import conclude, state_of, summary

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.jobs import Job

Watch = Annotated[bool, typer.Option("--watch", "-w", help="Then follow the job.")]


def jobs(
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None,
    status: Annotated[str | None, typer.Option(help="Only those with this status.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 30,
    json: AsJson = False,
) -> None:
    """List jobs, newest first."""

    wanted: Any = status
    listing(
        lambda client: client.jobs(agent=agent, status=wanted, page=min(limit, 1000)),
        {
            "JOB": lambda job: job.id,
            "AGENT": lambda job: job.agent,
            "STATUS": state_of,
            "CYCLES": lambda job: job.cycles,
            "SPENT": lambda job: f"${job.usage.usd:.2f}",
            "GOAL": lambda job: job.goal,
        },
        json=json,
        limit=limit,
        empty="No jobs. Start one with `perdure run`.",
    )


def show(job: JobId, json: AsJson = False) -> None:
    """Show a job: its status and why, checks, spend and result."""

    found = with_client(lambda client: client.job(job))
    if json:
        print(as_json(found))
        return
    say(f"Job {found.id} of agent {found.agent}, in {found.workspace}\nGoal: {head_and_tail(found.goal, 2000)}\n")
    say("\n".join([*summary(found), *([f"\n{found.result}"] if found.result else [])]))


def watch(job: JobId, json: AsJson = False) -> None:
    """Follow a job until it ends or needs a person. Exits as `run` does; Ctrl-C leaves the job running."""
    direct(lambda client: client.job(job), json, watch=True)


def journal(job: JobId, follow: Annotated[bool, typer.Option("--follow", "-f", help="Until it ends.")] = False) -> None:
    """Print a job's journal as JSON lines."""

    async def copy(client: "Client") -> None:
        async for entry in client.events(job) if follow else client.journal(job):
            print(as_json(entry, indent=None), flush=follow)

    with_client(copy)


def pause(job: JobId, json: AsJson = False) -> None:
    """Stop a job before its next tool or model call."""
    direct(lambda client: client.pause(job), json, settle=True)


def resume(job: JobId, watch: Watch = False, json: AsJson = False) -> None:
    """Let a paused job go on, or a blocked one try again."""
    direct(lambda client: client.resume(job), json, watch=watch, starts_work=True)


def step(
    job: JobId,
    decide: Annotated[bool, typer.Option("--decide", help="Stop before the decision's calls run.")] = False,
    watch: Watch = False,
    json: AsJson = False,
) -> None:
    """Run one cycle of a job, then pause it."""
    direct(lambda client: client.step(job, decide=decide), json, watch=watch, settle=True, starts_work=True)


def steer(
    job: JobId, text: Annotated[str, typer.Argument(help="What to tell the agent.")], json: AsJson = False
) -> None:
    """Give a job an instruction that binds it from now on."""
    direct(lambda client: client.steer(job, text), json)


def cancel(job: JobId, json: AsJson = False) -> None:
    """End a job, and kill all that it started."""
    direct(lambda client: client.cancel(job), json, settle=True)


def budget(
    job: JobId,
    usd: float | None = None,
    cycles: int | None = None,
    tokens: int | None = None,
    seconds: float | None = None,
    watch: Watch = False,
    json: AsJson = False,
) -> None:
    """Set a job's budget to a new total. One that was out of budget goes on."""
    parts = {"usd": usd, "cycles": cycles, "tokens": tokens, "seconds": seconds}
    direct(lambda client: client.set_budget(job, **parts), json, watch=watch, starts_work=True)


def model(job: JobId, name: str, watch: Watch = False, json: AsJson = False) -> None:
    """Have a job go on with another model. Its conversation and its work are kept."""
    direct(lambda client: client.set_model(job, anchored(name)), json, watch=watch, starts_work=True)


def end(job: JobId, json: AsJson = False) -> None:
    """End a conversation, and free its folder."""
    direct(lambda client: client.conversations.end(job), json, settle=True)


def item(
    job: JobId,
    title: str,
    check: Annotated[list[str], typer.Option(metavar="CMD", help="A command that must succeed. Repeatable.")],
    json: AsJson = False,
) -> None:
    """Add an item to a job."""
    direct(lambda client: client.add_item(job, title, check), json)


def compact(job: JobId, json: AsJson = False) -> None:
    """Have a job summarise its conversation."""
    direct(lambda client: client.compact(job), json)


def delete(jobs: Annotated[list[str], typer.Argument(metavar="JOB...")], json: AsJson = False) -> None:
    """Delete ended jobs, with their journals and the workspaces that Perdure made for them."""

    async def each(client: "Client") -> None:
        for job in jobs:
            await client.delete(job)
            if not json:
                say(f"Deleted job {job}.")

    with_client(each)
    if json:
        print(as_json({"items": jobs}))


def stop_all(json: AsJson = False) -> None:
    """Pause every unfinished job, and every schedule and hook that would start another."""
    paused = with_client(lambda client: client.stop_all())
    words = f"Paused {counted(len(paused), 'job')}. No further action starts."
    print(as_json({"items": paused}) if json else words)


def direct(
    order: Callable[["Client"], Awaitable["Job"]],
    json: bool,
    *,
    watch: bool = False,
    settle: bool = False,
    starts_work: bool = False,
) -> None:
    """Give an order, and say where the job then stands: at once, after a moment to `settle`, or after a `watch`."""

    async def give(client: "Client") -> "Job":
        job = await order(client)
        if watch:
            return await until_settled(client, job, json)
        return await client.wait(job.id, timeout=2) if settle else job

    job = with_client(give, starts_work=starts_work)
    if watch:
        conclude(job, json)
    if json:
        print(as_json(job))
        return
    print(f"Job {job.id} is {state_of(job)}.")
    for call in job.pending:
        say(f"  next: {call['name']} {shorten(as_json(call['arguments'], indent=None), 300)}")
    if settle and not job.settled:
        remark("It stops once its present model call or command is over.")
