"""Running every persona, viewport, task and barrier: in memory where the seat is code, and as jobs with a model."""

import asyncio
import itertools
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from perdure.errors import Conflict, Invalid
from perdure.journal.entries import Entry
from perdure.journal.fold import fold
from perdure.lab import cores, files, oracle
from perdure.lab.desk import ClientDesk, as_lab_job
from perdure.lab.rig import Rig
from perdure.lab.web import notes, scoring
from perdure.lab.web.adapter import Adapter
from perdure.lab.web.results import PLACE, Row
from perdure.lab.web.tempers import TEMPERS
from perdure.models.names import anchored, is_keyless
from perdure.models.registry import validate_name
from perdure.prompts import prompt
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import Budget, JobSpec
from perdure.schema.visits import WEB_BARRIERS, App, Errand, VisitSpec, WebBarrier

MOST_RUNS = 5000
MOST_BROWSERS = 8


class Cell(NamedTuple):
    persona: str
    viewport: str
    task: str
    barrier: WebBarrier
    model: str | None = None
    checked: bool = False

    @property
    def is_job(self) -> bool:
        return bool(self.model and not is_keyless(self.model))

    def __str__(self) -> str:
        return "+".join(self[:4])


def cells(
    adapter: Adapter,
    personas: Sequence[str] = (),
    viewports: Sequence[str] = (),
    tasks: Sequence[str] = (),
    barriers: Sequence[str] = (),
    *,
    model: str | None = None,
    checked: bool = False,
) -> list[Cell]:
    """What is not narrowed is all that the adapter has."""
    product = itertools.product(
        files.among(adapter.personas, personas, "persona"),
        files.among(adapter.viewports, viewports, "viewport"),
        files.among(adapter.tasks, tasks, "task"),
        files.among(WEB_BARRIERS, barriers or adapter.barriers, "barrier"),
    )
    found = [
        Cell(*each, anchored(model or adapter.personas[each[0]].model), checked)
        for each in itertools.islice(product, MOST_RUNS + 1)
    ]
    if len(found) > MOST_RUNS:
        raise Invalid(f"the matrix has more than {MOST_RUNS:,} runs; narrow it")
    for name in {cell.model for cell in found if cell.model}:
        validate_name(name)
    if lost := next((cell.task for cell in found if not (cell.model or adapter.tasks[cell.task].steps)), None):
        raise Invalid(f"the task {lost} has no `steps`, which the keyless seat needs; give it some, or use --model")
    if not all(cell.is_job for cell in found) and (unset := [n for n in adapter.secrets if not os.environ.get(n)]):
        raise Invalid(f"the adapter needs the variable {unset[0]}, which is not set")
    return found


async def run(
    adapter: Adapter, matrix: Sequence[Cell], folder: Path | None = None, desk: ClientDesk | None = None
) -> AsyncGenerator[tuple[Row, list[Entry]], None]:
    """In order, with their journals. Each instance of the app has one run at a time. Screenshots go under `folder`."""
    if folder:
        files.make_folder(folder / "screenshots")
    with ExitStack() as stack:
        bundled = (stack.enter_context(notes.serving()).url for _ in range(min(cores.usable(), MOST_BROWSERS)))
        origins = list(dict.fromkeys(adapter.url or bundled))
        for start in range(0, len(matrix), len(origins)):
            batch = zip(matrix[start : start + len(origins)], origins, strict=False)
            playing = (_play(adapter, cell, origin, folder, desk) for cell, origin in batch)
            for played in await asyncio.gather(*playing, return_exceptions=True):
                if isinstance(played, BaseException):
                    raise played
                yield played


def cast(adapter: Adapter, cell: Cell, origin: str) -> tuple[JobSpec, AgentSpec]:
    task = adapter.tasks[cell.task]
    visit = VisitSpec(
        **{field: getattr(adapter, field) for field in App.model_fields},
        **{field: getattr(task, field) for field in Errand.model_fields},
        url=origin,
        viewport=adapter.viewports[cell.viewport],
        barrier=cell.barrier,
        checked=cell.checked,
    )
    job = JobSpec(goal=task.goal, model=cell.model, visit=visit, budget=Budget(cycles=adapter.cycles, usd=adapter.usd))
    return job, AgentSpec(persona=prompt("web_persona", persona=adapter.personas[cell.persona]))


async def _play(
    adapter: Adapter, cell: Cell, origin: str, folder: Path | None, desk: ClientDesk | None
) -> tuple[Row, list[Entry]]:
    job, agent = cast(adapter, cell, origin)
    if cell.is_job:
        assert desk, "a model runs as a job, which needs a service"
        name, journal = await as_lab_job(desk, job, agent)
        blob = partial(desk.client.lab.screenshot, name)
    else:
        rig = Rig(secrets={variable: os.environ[variable] for variable in adapter.secrets})
        temper = TEMPERS[adapter.personas[cell.persona].temper]
        player = rig.enter(job, agent, seat=None if cell.model else temper(adapter.tasks[cell.task]))
        await player.finish()
        name, journal, blob = str(cell), player.journal(), partial(player.lease.blob)

    found = scoring.report(journal)
    if found.trouble:
        raise Conflict(f"in the run {cell}, {found.trouble}")
    oracle.require_finished(fold(journal).facts.standing)
    shots = {}
    if folder:
        for caption, sha256 in found.screenshots.items():
            shots[caption] = f"screenshots/{cell}+{caption.replace(' ', '-')}.jpg"
            files.write(folder / shots[caption], await blob(sha256))
    place = {field: getattr(cell, field) for field in PLACE}
    return Row(**dict(found) | place | {"screenshots": shots, "job": name}), journal
