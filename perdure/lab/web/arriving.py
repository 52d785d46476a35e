"""Giving a job a browser on its app, signed in, for as long as this process works on it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from playwright.async_api import Browser, Error

from perdure.errors import Invalid, ToolError
from perdure.lab.web.accounts import troubled
from perdure.lab.web.browser import confined
from perdure.lab.web.data import AppData
from perdure.lab.web.tab import ANSWER_SECONDS, Tab, cause
from perdure.lab.web.visit import Visit
from perdure.run import Drained, Halt, Run
from perdure.schema.visits import SignIn, VisitSpec


@asynccontextmanager
async def visiting(run: Run, spec: VisitSpec) -> AsyncIterator[None]:
    """Within it, the app is the job's surroundings."""
    try:
        async with confined(spec.url) as browser:
            async with asyncio.timeout(3 * ANSWER_SECONDS):
                run.surroundings = visit = await _arrive(browser, run, spec)
            try:
                yield
            except Halt as halt:
                if halt.standing.status not in ("cancelled", "failed"):  # These must hold even if the app is down.
                    await visit.leave()
                raise
    except (Error, TimeoutError, Invalid) as error:
        if run.runtime.draining.is_set():  # The signal that stops a worker may reach its browser too.
            raise Drained from None
        raise troubled(run, f"{spec.url} could not be used: {cause(error)}") from None


async def _arrive(browser: Browser, run: Run, spec: VisitSpec) -> Visit:
    """Only a job's first browser resets the app. A later one finds what the earlier ones saved."""
    secrets, is_first = run.runtime.vault.values, run.facts.trials.account.screen is None
    if missing := [name for name in spec.secrets if name not in secrets]:
        raise Invalid(f"there is no secret {missing[0]}")
    context = await browser.new_context(
        viewport={"width": spec.viewport.width, "height": spec.viewport.height},
        service_workers="block",
        accept_downloads=False,
    )
    context.set_default_timeout(ANSWER_SECONDS * 1000)
    data = AppData(context.request, spec, secrets[spec.token_env] if spec.token_env else None)
    if is_first:
        await data.reset()
    tab = await Tab.on(await context.new_page())
    if spec.sign_in:
        await tab.open(spec.url + spec.sign_in.page)
        await _sign_in(tab, spec.sign_in, secrets)
    if is_first:
        await data.vet()
    visit = Visit(run, spec, tab, data)
    await visit.begin()
    return visit


async def _sign_in(tab: Tab, way: SignIn, secrets: Mapping[str, str]) -> None:
    """By code, so that no password is in a journal or a prompt."""
    for step in way.steps:
        view = await tab.read()
        if not (control := view.named(step.control)):
            there = ", ".join(each.name for each in view.controls[:20]) or "none"
            raise Invalid(f"the sign-in page has no control named {step.control}; it has {there}")
        text = secrets[step.env] if step.env else step.text
        try:
            await (tab.press(control.number) if text is None else tab.fill(control.number, text))
        except ToolError as error:
            raise Invalid(f"the sign-in stopped at {step.control}: {error}") from None
    if not (await tab.read()).has(way.shows):
        raise Invalid(f"the sign-in did not work: the page does not show {way.shows!r}")
