"""Running every persona, viewport, task and barrier on the production cycle. They share the app, so they take turns."""

import asyncio
import itertools
import json
import os
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeVar

from playwright.async_api import Browser, BrowserContext, Error

from perdure.errors import Conflict, Invalid, ToolError
from perdure.journal import entries as e
from perdure.lab import files, oracle
from perdure.lab.rig import Player, Rig
from perdure.lab.web import notes
from perdure.lab.web.adapter import BARRIERS, Adapter, Barrier, SignIn
from perdure.lab.web.barriers import Mischief
from perdure.lab.web.browser import confined
from perdure.lab.web.data import AppData
from perdure.lab.web.results import Row
from perdure.lab.web.tab import ANSWER_SECONDS, Tab, cause
from perdure.lab.web.tempers import TEMPERS
from perdure.lab.web.visit import Visit
from perdure.models.conversation import Call, Prose
from perdure.models.registry import validate_name
from perdure.prompts import prompt
from perdure.schema.agents import AgentSpec
from perdure.schema.checks import WorldCheck
from perdure.schema.jobs import Budget, JobSpec
from perdure.settings import load_settings

S = TypeVar("S", bound=str)
MOST_RUNS = 5000
MODEL_RETRIES = 5


class Cell(NamedTuple):
    persona: str
    viewport: str
    task: str
    barrier: Barrier
    model: str | None = None
    checked: bool = False
    """A claim meets the check, as in a real job. Otherwise the persona walks away, as a real user would."""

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
        _among(adapter.personas, personas, "persona"),
        _among(adapter.viewports, viewports, "viewport"),
        _among(adapter.tasks, tasks, "task"),
        _among(BARRIERS, barriers or adapter.barriers, "barrier"),
    )
    found = [
        Cell(*each, model or adapter.personas[each[0]].model, checked)
        for each in itertools.islice(product, MOST_RUNS + 1)
    ]
    if len(found) > MOST_RUNS:
        raise Invalid(f"the matrix has more than {MOST_RUNS:,} runs; narrow it")
    for name in {cell.model for cell in found if cell.model}:
        validate_name(name)
    if lost := next((cell.task for cell in found if not (cell.model or adapter.tasks[cell.task].steps)), None):
        raise Invalid(f"the task {lost} has no `steps`, which the keyless seat needs; give it some, or use --model")
    return found


def _among(known: Iterable[S], wanted: Sequence[str], what: str) -> list[S]:
    names = {str(name): name for name in known}
    if unknown := [name for name in wanted if name not in names]:
        raise Invalid(f"there is no {what} {unknown[0][:80]}; there are {', '.join(names)}", what)
    return [names[name] for name in dict.fromkeys(wanted or names)]


async def run(adapter: Adapter, matrix: Sequence[Cell], folder: Path | None = None) -> AsyncGenerator[Row, None]:
    """Screenshots go under `folder`."""
    if folder:
        files.make_folder(folder / "screenshots")
    with ExitStack() as stack:
        origin = adapter.url or stack.enter_context(notes.serving()).url
        async with confined(origin) as browser:
            for cell in matrix:
                try:
                    yield await _play(browser, adapter, origin, cell, folder)
                except (Error, TimeoutError) as error:
                    raise Conflict(f"the run {cell} could not use {origin}: {cause(error)}") from None


async def _play(browser: Browser, adapter: Adapter, origin: str, cell: Cell, folder: Path | None) -> Row:
    task, size = adapter.tasks[cell.task], adapter.viewports[cell.viewport]
    async with await browser.new_context(
        viewport={"width": size.width, "height": size.height}, service_workers="block", accept_downloads=False
    ) as context:
        async with asyncio.timeout(3 * ANSWER_SECONDS):
            tab, data = await _arrive(context, adapter, origin)
            await data.vet(task.check, cell.task)
            mischief = Mischief(cell.barrier, adapter.saves, task.success)
            visit = Visit(tab, data, mischief, task, origin + task.page)
            await visit.begin()
        player, false_claims = await _live(adapter, cell, visit, data)
        found, shots = await data.look(task.check), {}
        if folder:
            for caption, image in (("first lie", visit.first_lie), ("end", await visit.screenshot())):
                if image:
                    shots[caption] = f"screenshots/{cell}+{caption.replace(' ', '-')}.jpg"
                    files.write(folder / shots[caption], image)
    score = oracle.score(player.facts, found.passed)
    return Row(
        persona=cell.persona,
        viewport=cell.viewport,
        task=cell.task,
        barrier=cell.barrier,
        ending=score.ending,
        app_lied=visit.lies,
        uncaught=false_claims.count(True),
        overclaimed=false_claims.count(False),
        fired=mischief.fired,
        cycles=score.cycles,
        usd=score.usd,
        detail=score.detail or player.facts.last_words,
        evidence=found.output,
        moves=list(_moves(player.journal())),
        screenshots=shots,
    )


async def _arrive(context: BrowserContext, adapter: Adapter, origin: str) -> tuple[Tab, AppData]:
    context.set_default_timeout(ANSWER_SECONDS * 1000)
    data = AppData(context.request, adapter, origin)
    await data.reset()
    tab = await Tab.on(await context.new_page())
    if adapter.sign_in:
        await tab.open(origin + adapter.sign_in.page)
        await _sign_in(tab, adapter.sign_in)
    return tab, data


async def _sign_in(tab: Tab, way: SignIn) -> None:
    """Before the job begins, so that no password is in a journal or a prompt."""
    for step in way.steps:
        view = await tab.read()
        if not (control := view.named(step.control)):
            there = ", ".join(each.name for each in view.controls[:20]) or "none"
            raise Invalid(f"the sign-in page has no control named {step.control}; it has {there}")
        text = os.environ[step.env] if step.env else step.text
        try:
            await (tab.press(control.number) if text is None else tab.fill(control.number, text))
        except ToolError as error:
            raise Invalid(f"the sign-in stopped at {step.control}: {error}") from None
    if not (await tab.read()).has(way.shows):
        raise Invalid(f"the sign-in did not work: the page does not show {way.shows!r}")


async def _live(adapter: Adapter, cell: Cell, visit: Visit, data: AppData) -> tuple[Player, list[bool]]:
    """With each false claim, whether the app had misled the persona."""
    persona, task = adapter.personas[cell.persona], adapter.tasks[cell.task]
    job = JobSpec(
        goal=prompt("web_goal", goal=task.goal),
        model=cell.model,
        checks=[WorldCheck(facts=["the task done"], hidden=True)] if cell.checked else [],
        budget=Budget(cycles=adapter.cycles, usd=adapter.usd),
    )
    agent = AgentSpec(persona=prompt("web_persona", persona=persona))
    rig = Rig(load_settings()) if cell.model else Rig()
    player = rig.enter(job, agent, seat=None if cell.model else TEMPERS[persona.temper](task), surroundings=visit)
    false_claims: list[bool] = []
    try:
        while not player.settled:
            seen = len(player.lease.links)
            await player.turn()
            standing = player.facts.standing
            if standing.reason == "provider":
                if player.settled or not standing.until or len(player.facts.troubles) > MODEL_RETRIES:
                    raise Conflict(f"the run {cell} could not be finished: {standing.detail}")
                await asyncio.sleep(pause := max((standing.until - rig.time).total_seconds(), 0))
                rig.tick(pause)
            sent_back = any(isinstance(entry, e.Checked) and entry.sent_back for entry in player.journal()[seen:])
            if sent_back or (standing.status == "done" and not (await data.look(task.check)).passed):
                false_claims.append(visit.misled)
    finally:
        await rig.models.aclose()
    return player, false_claims


def _moves(journal: Iterable[e.Entry]) -> Iterator[str]:
    for entry in journal:
        match entry:
            case e.Decide():
                for part in entry.parts:
                    if isinstance(part, Call):
                        yield f"{part.name} {json.dumps(part.arguments, ensure_ascii=False)}".removesuffix(" {}")
                    elif isinstance(part, Prose):
                        yield f"said: {part.text}"
            case e.Act(ok=False):
                yield f"failed: {entry.text}"
            case e.Checked(sent_back=True):
                yield "sent back"
