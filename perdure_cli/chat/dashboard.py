"""`perdure top`: every unfinished job at a glance, with those that need a person first."""

import asyncio
import shutil
from collections import Counter
from datetime import UTC, datetime

from prompt_toolkit import ANSI, Application
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from pydantic import BaseModel
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table

from perdure.client import Client
from perdure.client.connection import route
from perdure.errors import Unavailable
from perdure.schema.agents import Worker
from perdure.schema.base import Page
from perdure.schema.jobs import Job, Status
from perdure.text import shorten
from perdure_cli.chat.rendering import Painter, plain
from perdure_cli.common import as_json
from perdure_cli.summary import state_of

REFRESH_SECONDS = 1
MOST = 100
"""Of each status, the newest."""
STYLES: dict[Status, str] = {"blocked": "red", "paused": "yellow", "running": "green", "waiting": "cyan", "queued": ""}


class Fleet(BaseModel):
    jobs: list[Job]
    more: list[Status]
    """The statuses that have more jobs than are listed."""
    workers: list[Worker]
    usd_today: float


async def survey(client: Client) -> Fleet:
    pages = await asyncio.gather(
        *(client.connection.call(Page[Job], "GET", route("jobs"), status=status, limit=MOST) for status in STYLES)
    )
    jobs = {job.id: job for page in pages for job in page.items}  # One may have moved between two requests.
    return Fleet(
        jobs=sorted(jobs.values(), key=lambda job: job.reason == "turn"),
        more=[status for status, page in zip(STYLES, pages, strict=True) if page.next],
        workers=await client.workers(),
        usd_today=sum([agent.usd_today async for agent in client.agents.list()]),
    )


def drawn(fleet: Fleet, width: int, rows: int | None = None) -> RenderableType:
    counts = Counter(job.status for job in fleet.jobs)
    totals = [f"{counts[status]}{'+' * (status in fleet.more)} {status}" for status in STYLES if counts[status]]
    workers = f"{len(fleet.workers)} worker{'s' * (len(fleet.workers) != 1)}"
    heading = plain(" · ".join([*totals, workers, f"${fleet.usd_today:.2f} today"]), "bold")
    if not fleet.jobs:
        return Group(heading, plain("\nNo job is unfinished. Start one with `perdure run` or `perdure chat`."))
    names = ["JOB", "STATUS", "CYCLE", "SPENT", *(("AGENT", "ITEMS", "AGE") if width >= 100 else ())]
    goal = Column("GOAL", no_wrap=True, ratio=1)
    table = Table(*(Column(name, no_wrap=True) for name in names), goal, box=None, expand=True, pad_edge=False)
    for job in fleet.jobs[:rows]:
        items = f"{sum(item.status == 'passed' for item in job.items)}/{len(job.items)}" if job.items else ""
        cells = [
            job.id,
            state_of(job),
            str(job.cycles),
            f"${job.usage.usd:.2f}",
            shorten(job.agent, 16),
            items,
            _age(job),
        ]
        style = "dim" if job.reason == "turn" else STYLES.get(job.status, "")
        table.add_row(*map(plain, cells[: len(names)]), plain(shorten(job.aim or job.goal, 200)), style=style)
    unseen = len(fleet.jobs[rows:]) if rows else 0
    return Group(heading, plain(""), table, *([plain(f"and {unseen} more", "dim")] if unseen else []))


def _age(job: Job) -> str:
    seconds = (datetime.now(UTC) - job.created_at).total_seconds()
    for size, unit in ((86_400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{int(max(seconds, 0))}s"


async def print_fleet(client: Client, json: bool) -> None:
    fleet, width = await survey(client), shutil.get_terminal_size((120, 0)).columns
    if json:
        print(as_json(fleet))
    else:
        Console(width=width).print(drawn(fleet, width))


async def watch_fleet(client: Client) -> None:
    fleet, trouble, painter = await survey(client), "", Painter()

    def screen() -> ANSI:
        size = app.output.get_size()
        shown = Group(drawn(fleet, size.columns, max(size.rows - 6, 1)), plain(f"\nq leaves. {trouble}", "dim"))
        return ANSI("\n".join(painter.lines(shown, size.columns)))

    async def refresh() -> None:
        nonlocal fleet, trouble
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            try:
                fleet, trouble = await survey(client), ""
            except Unavailable:
                trouble = "The service is not answering, so this is out of date."
            app.invalidate()

    keys = KeyBindings()
    for key in ("q", "c-c", "c-d"):
        keys.add(key)(lambda event: event.app.exit())
    window = Window(FormattedTextControl(screen), always_hide_cursor=True)
    app: Application[None] = Application(Layout(window), key_bindings=keys, full_screen=True)
    refreshing = asyncio.create_task(refresh())
    try:
        await app.run_async()
    finally:
        refreshing.cancel()
