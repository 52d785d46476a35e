"""What the lab's commands share: their options, a progress bar, and the way to a service."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from perdure.errors import Invalid
from perdure_cli.common import with_client

if TYPE_CHECKING:
    from perdure.lab.desk import ClientDesk
    from perdure.schema.bench import Arm

T = TypeVar("T")

World = Annotated[str, typer.Argument(help="One of `perdure lab worlds`, or a YAML or Python file.")]
Barriers = Annotated[
    list[str] | None,
    typer.Option(
        "--barrier",
        metavar="KIND[:TOOL][,FIELD=VALUE]",
        help="Make tools revoke, lie, fail, change, go opaque or panic, as in lie:write,times=1. Repeatable.",
    ),
]
Model = Annotated[str | None, typer.Option(help="The seat. One that needs a key runs as jobs.", show_default="planner")]
Durable = Annotated[bool, typer.Option("--durable", help="Run as the service's jobs, whatever the seat.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write results.json, runs.csv and report.html there.")]
Export = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a training set there, as JSON lines.")]


def barriers_of(options: list[str] | None) -> list[dict[str, str]]:
    barriers = []
    for option in options or ():
        head, *settings = option.split(",")
        kind, _, tool = head.partition(":")
        if not all("=" in setting for setting in settings):
            raise Invalid(f"write KIND[:TOOL][,FIELD=VALUE], as in lie:write,times=1, not {option}", "barrier")
        fields = {name.strip(): value for name, _, value in (setting.partition("=") for setting in settings)}
        barriers.append({"kind": kind.strip().lower(), "tool": tool.strip() or "*"} | fields)
    return barriers


def arm_of(world: str, barriers: list[str] | None, **flags: Any) -> "Arm":
    from perdure.lab.bench import battery
    from perdure.schema.base import validated
    from perdure.schema.bench import Arm

    fields = {"world": world, "barriers": barriers_of(barriers)} | {k: v for k, v in flags.items() if v is not None}
    battery.vet(arm := validated(Arm, battery.resolve(fields, Path(), {})))
    return arm


def at_desk(work: Callable[["ClientDesk | None"], Awaitable[T]], *, needed: bool) -> T:
    """The service is started only if it is `needed`."""
    import asyncio

    from perdure.lab.desk import ClientDesk

    async def alone() -> T:
        return await work(None)

    return with_client(lambda client: work(ClientDesk(client)), starts_work=True) if needed else asyncio.run(alone())


@contextmanager
def progress(label: str, total: int, *, slow: bool = False) -> Iterator[Callable[[], None]]:
    """Yields what to call after each step. Where stderr is no terminal, a long run prints each tenth."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda: bar.advance(task)
        return
    done = 0

    def tick() -> None:
        nonlocal done
        done += 1
        if (slow or total >= 1000) and done * 10 // total > (done - 1) * 10 // total:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    yield tick
