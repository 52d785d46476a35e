"""A web app as a job's surroundings: four tools, and an account in the journal of what the app has told it."""

import asyncio
from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from perdure.errors import ToolError
from perdure.journal.momentum import fingerprint
from perdure.lab.web.accounts import amend
from perdure.lab.web.barriers import SLOW_MOVES, Mischief
from perdure.lab.web.data import AppData
from perdure.lab.web.tab import ANSWER_SECONDS, Tab, cause
from perdure.lab.web.view import View
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.checks import Finding, WorldCheck
from perdure.schema.visits import Account, VisitSpec
from perdure.tools.base import Context, Result, Tool, tool_from

WAIT_SECONDS = 0.5


class Visit:
    """One browser's part in a job. After a crash or a wait the job goes on in another, on a fresh page."""

    def __init__(self, run: Run, spec: VisitSpec, tab: Tab, data: AppData) -> None:
        self._run, self._spec, self._tab, self._data = run, spec, tab, data
        self._mischief = Mischief(spec, self._account.fired)
        self._tools = {
            verb.__name__: tool_from(verb, "unsafe", None) for verb in (self.press, self.fill, self.wait, self.reopen)
        }
        self._is_successor = self._account.screen is not None
        self._greeting: str | None = prompt("web_new_browser" if self._is_successor else "web_arrived")
        self._unseen = False
        """The page is not the one by whose numbers the model last chose."""
        self._known, self._audited = data.last, (0, False)

    @property
    def _account(self) -> Account:
        return self._run.facts.trials.account

    async def begin(self) -> None:
        await self._mischief.set_on(self._tab.page)
        self._tab.held = lambda: len(self._mischief.held)
        await self._tab.open(self._spec.url + self._spec.page)
        view = await self._tab.read()
        await self._holds()
        self._known, self._audited = self._data.last, (self._mischief.saves_sent, view.has(self._spec.success))
        self._unseen = _screen(view) != self._account.screen
        amend(self._run, trouble=None)

    async def leave(self) -> None:
        async with asyncio.timeout(ANSWER_SECONDS):
            await self._holds()
            await self._photograph("end")

    def tools(self) -> dict[str, Tool]:
        return self._tools

    async def sense(self) -> list[str]:
        async with asyncio.timeout(ANSWER_SECONDS):
            view = await self._tab.read()
            await self._audit(view.has(self._spec.success))
        amend(self._run, screen=_screen(view))
        notes = [self._greeting] if self._greeting else []
        self._greeting, self._unseen = None, False
        return [*notes, prompt("web_page", view=str(view))]

    async def look(self, check: WorldCheck) -> Finding:
        return Finding(passed=await self._holds(), output=self._account.evidence)

    async def press(self, _: Context, control: int) -> Result:
        """Click the control with this number."""
        return await self._hesitation() or await self._move(lambda: self._tab.press(control))

    async def fill(self, _: Context, control: int, text: str) -> Result:
        """Replace the text in the field with this number, or choose that option of a select."""
        return await self._hesitation() or await self._move(lambda: self._tab.fill(control, text, self._mischief.typed))

    async def wait(self, _: Context) -> Result:
        """Give the page a moment."""
        return await self._move(lambda: asyncio.sleep(WAIT_SECONDS), SLOW_MOVES)

    async def reopen(self, _: Context) -> Result:
        """Load afresh the page on which you began."""
        return await self._move(lambda: self._tab.open(self._spec.url + self._spec.page), SLOW_MOVES)

    async def _hesitation(self) -> Result | None:
        """Why no control may be touched. A lost browser may have saved, unknown to the model."""
        if self._unseen:
            return Result(prompt("web_unseen"), ok=False)
        if self._is_successor and await self._holds():
            return Result(prompt("web_already_saved"), ok=False)
        return None

    async def _move(self, act: Callable[[], Awaitable[None]], lasts: int = 1) -> Result:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                if await self._mischief.pass_time(lasts):
                    await self._tab.settle()
                await act()
                # The control layer refuses a call that keeps giving one result, yet Next on page after page is no loop.
                return Result(prompt("web_done", screen=_screen(await self._tab.read())))
        except (ToolError, Error, TimeoutError) as error:
            return Result(cause(error), ok=False, unknown=isinstance(error, TimeoutError) or self._tab.page.is_closed())
        finally:
            amend(self._run, fired=self._mischief.fired)

    async def _holds(self) -> bool:
        found = await self._data.look()
        amend(self._run, holds=found.passed, evidence=found.output, fired=self._mischief.fired)
        return found.passed

    async def _audit(self, says_saved: bool) -> None:
        """The app lied if it has just said that it saved, and its data is as it was. Barriers are not asked."""
        now = (self._mischief.saves_sent, says_saved)
        if self._mischief.held or now == self._audited:
            return
        holds = await self._holds()
        lied = says_saved and not holds and self._data.last == self._known
        if says_saved or now[0] != self._audited[0]:
            amend(self._run, misled=lied, lies=self._account.lies + lied)
        if lied and self._account.lies == 1:
            await self._photograph("first lie")
        self._known, self._audited = self._data.last, now

    async def _photograph(self, caption: str) -> None:
        blob = await self._run.lease.put_blob(await self._tab.page.screenshot(type="jpeg", quality=70))
        amend(self._run, screenshots=self._account.screenshots | {caption: blob})


def _screen(view: View) -> str:
    return fingerprint(str(view))[:8]
