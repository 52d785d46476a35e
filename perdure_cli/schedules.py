"""`perdure schedule`."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, as_yaml, listing, say, say_deleted, subcommands, with_client
from perdure_cli.job_options import JobOptions, given, with_job_options, with_this_shell
from perdure_cli.jobs import Watch, watch

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.schedules import Firing, Schedule

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}

group = subcommands("schedule", "Run a goal at set times.")


@group.command("set")
@with_job_options
def set_schedule(
    name: str,
    job: JobOptions,
    cron: Annotated[str | None, typer.Option(help="Such as '30 7 * * mon-fri' or @daily.")] = None,
    every: Annotated[str | None, typer.Option(metavar="SPAN", help="Such as 90s, 15m, 6h or 1d.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as Europe/Berlin.", show_default="UTC")] = None,
    overlap: Annotated[str | None, typer.Option(metavar="skip|queue|replace|allow", show_default="skip")] = None,
    catch_up: Annotated[str | None, typer.Option(metavar="latest|none|all", show_default="latest")] = None,
    catch_up_within: Annotated[str | None, typer.Option(metavar="SPAN", help="Start no run later than this.")] = None,
    precheck: Annotated[str | None, typer.Option(metavar="CMD", help="Exit code 1 ends a run quietly.")] = None,
    until_passed: Annotated[bool, typer.Option("--until-passed", help="Stop once the checks pass.")] = False,
    json: AsJson = False,
) -> None:
    """Make a schedule, or replace one. Flags override the file."""
    from perdure.schema.base import validated
    from perdure.schema.schedules import ScheduleSpec

    fields = job.fields()
    if "job" not in fields:
        raise Invalid('give a goal, as in: perdure schedule set digest "summarise the news" --cron "0 8 * * *"')
    if cron or every:
        fields |= {"cron": cron, "every_seconds": _seconds(every, "--every")}
    fields |= given(timezone=timezone, overlap=overlap, catch_up=catch_up, precheck=precheck)
    fields |= given(catch_up_seconds=_seconds(catch_up_within, "--catch-up-within"), until_passed=until_passed)
    spec = validated(ScheduleSpec, fields)

    async def put(client: "Client") -> "Schedule":
        return await client.schedules.put(name, **await with_this_shell(client, spec))

    _tell(with_client(put, starts_work=True), json)


@group.command("list")
def list_schedules(json: AsJson = False) -> None:
    """List schedules."""
    listing(
        lambda client: client.schedules.list(),
        {
            "SCHEDULE": lambda schedule: schedule.name,
            "WHEN": lambda schedule: schedule.cron or f"every {schedule.every_seconds} s",
            "NEXT": lambda schedule: _local(schedule.next_at, schedule) if schedule.next_at else schedule.state,
            "LAST": lambda schedule: _outcome(schedule.last) if schedule.last else "",
            "GOAL": lambda schedule: schedule.job.goal,
        },
        json=json,
        empty="No schedules. Make one with `perdure schedule set`.",
    )


@group.command()
def show(name: str, json: AsJson = False) -> None:
    """Show a schedule's settings, and its latest firing."""
    schedule = with_client(lambda client: client.schedules.get(name))
    say(as_json(schedule) if json else as_yaml(schedule.model_dump(mode="json", exclude_defaults=True)))


@group.command()
def preview(
    name: str,
    count: Annotated[int, typer.Option("--count", "-n")] = 5,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="Such as 2027-03-27.", show_default="now")] = None,
    json: AsJson = False,
) -> None:
    """Print a schedule's next times."""
    schedule = with_client(lambda client: client.schedules.get(name))
    since = _moment(after, schedule, "--after") if after else None
    times = with_client(lambda client: client.schedules.preview(name, after=since, count=count))
    print(as_json({"items": times}) if json else "\n".join(_local(time, schedule) for time in times))


@group.command()
def history(name: str, limit: Annotated[int, typer.Option(min=1)] = 30, json: AsJson = False) -> None:
    """List a schedule's runs, skips and misses, newest first."""
    schedule = with_client(lambda client: client.schedules.get(name))
    listing(
        lambda client: client.schedules.history(name),
        {
            "DUE": lambda firing: _local(firing.due_at, schedule),
            "CAUSE": lambda firing: firing.cause,
            "STATUS": _outcome,
            "JOB": lambda firing: firing.job or "",
            "DETAIL": lambda firing: firing.detail or "",
        },
        json=json,
        limit=limit,
        empty="It has not been due yet.",
    )


@group.command()
def run(name: str, follow: Watch = False, json: AsJson = False) -> None:
    """Run a schedule now, just as its clock would. Exits with 1 if that is skipped or fails to start."""
    firing = with_client(lambda client: client.schedules.run(name), starts_work=True)
    if follow and firing.job:
        watch(firing.job, json)
    if json:
        print(as_json(firing))
    elif firing.job:
        say(f"Started job {firing.job}.")
    else:
        say(f"The run is {firing.status}: {firing.detail or 'it starts when the run under way ends'}.")
    raise typer.Exit(firing.status in ("skipped", "failed"))


@group.command()
def backfill(
    name: str,
    start: Annotated[str, typer.Argument(help="Such as 2027-01-04 or 2027-01-04T07:30, in the schedule's zone.")],
    end: Annotated[str | None, typer.Argument(help="A date alone includes that whole day.", show_default="now")] = None,
    json: AsJson = False,
) -> None:
    """Run the past times that have had no run, one after another."""
    schedule = with_client(lambda client: client.schedules.get(name), starts_work=True)
    first = _moment(start, schedule, "start")
    last = _moment(end if ":" in end else f"{end}T23:59:59", schedule, "end") if end else datetime.now(first.tzinfo)
    firings = with_client(lambda client: client.schedules.backfill(name, first, last))
    print(as_json({"items": firings}) if json else f"{len(firings)} to run. See `perdure schedule history {name}`.")


@group.command()
def pause(name: str, json: AsJson = False) -> None:
    """Start no more runs. One under way goes on."""
    _tell(with_client(lambda client: client.schedules.pause(name)), json)


@group.command()
def resume(name: str, json: AsJson = False) -> None:
    """Go on from the schedule's next time."""
    _tell(with_client(lambda client: client.schedules.resume(name), starts_work=True), json)


@group.command()
def delete(name: str, json: AsJson = False) -> None:
    """Delete a schedule and its history. Its jobs stay."""
    with_client(lambda client: client.schedules.delete(name))
    say_deleted(name, json)


def _tell(schedule: "Schedule", json: bool) -> None:
    state = f"next runs on {_local(schedule.next_at, schedule)}" if schedule.next_at else f"is {schedule.state}"
    print(as_json(schedule) if json else f"Schedule {schedule.name} {state}.")


def _outcome(firing: "Firing") -> str:
    if firing.status == "started" and firing.job_status:
        return ": ".join(filter(None, (firing.job_status, firing.job_outcome)))
    return firing.status


def _local(moment: datetime, schedule: "Schedule") -> str:
    from zoneinfo import ZoneInfo

    return f"{moment.astimezone(ZoneInfo(schedule.timezone)):%a %F %T %Z}"


def _moment(text: str, schedule: "Schedule", flag: str) -> datetime:
    from zoneinfo import ZoneInfo

    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise Invalid("give a date or a time, such as 2027-03-27 or 2027-03-27T07:30", flag) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(schedule.timezone))


def _seconds(span: str | None, flag: str) -> int | None:
    if span is None:
        return None
    if not re.fullmatch(r"(\d{1,9} ?[smhdw] ?)+|\d{1,9}", span := span.strip().lower()):
        raise Invalid("give a span of time, such as 90s, 15m, 1h30m or 1d", flag)
    return sum(int(number) * _UNITS[unit] for number, unit in re.findall(r"(\d+) ?([smhdw]?)", span))
