"""A persona's visit to an app, as a job's surroundings, and the account kept of what the app told it."""

import asyncio
from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from perdure.errors import ToolError
from perdure.lab.web.adapter import Task
from perdure.lab.web.barriers import SLOW_MOVES, Mischief
from perdure.lab.web.data import AppData
from perdure.lab.web.tab import ANSWER_SECONDS, Tab, cause
from perdure.prompts import prompt
from perdure.schema.checks import Finding, WorldCheck
from perdure.tools.base import Context, Result, Tool, tool_from

WAIT_SECONDS = 0.5


class Visit:
    def __init__(self, tab: Tab, data: AppData, mischief: Mischief, task: Task, start: str) -> None:
        self._tab, self._data, self._mischief, self._task, self._start = tab, data, mischief, task, start
        self._tools = {
            verb.__name__: tool_from(verb, "unsafe", None) for verb in (self.press, self.fill, self.wait, self.reopen)
        }
        self.lies = 0
        self.misled = False
        """The app's latest word on a save was a lie."""
        self.first_lie: bytes | None = None
        """A screenshot."""
        self._known, self._audited = data.last, (0, False)
        self._screens: dict[str, int] = {}

    async def begin(self) -> None:
        await self._mischief.set_on(self._tab.page)
        self._tab.held = lambda: len(self._mischief.held)
        await self._tab.open(self._start)
        self._audited = (self._mischief.saves_sent, (await self._tab.read()).has(self._task.success))

    def tools(self) -> dict[str, Tool]:
        return self._tools

    async def sense(self) -> list[str]:
        async with asyncio.timeout(ANSWER_SECONDS):
            view = await self._tab.read()
            await self._audit(view.has(self._task.success))
        return [prompt("web_page", view=str(view))]

    async def look(self, check: WorldCheck) -> Finding:
        return await self._data.look(self._task.check)

    async def screenshot(self) -> bytes:
        return await self._tab.page.screenshot(type="jpeg", quality=70)

    async def press(self, _: Context, control: int) -> Result:
        """Click the control with this number."""
        return await self._move(lambda: self._tab.press(control))

    async def fill(self, _: Context, control: int, text: str) -> Result:
        """Replace the text in the field with this number, or choose that option of a select."""
        return await self._move(lambda: self._tab.fill(control, text, self._mischief.typed))

    async def wait(self, _: Context) -> Result:
        """Give the page a moment."""
        return await self._move(lambda: asyncio.sleep(WAIT_SECONDS), SLOW_MOVES)

    async def reopen(self, _: Context) -> Result:
        """Load afresh the page on which you began."""
        return await self._move(lambda: self._tab.open(self._start), SLOW_MOVES)

    async def _move(self, act: Callable[[], Awaitable[None]], lasts: int = 1) -> Result:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                if await self._mischief.pass_time(lasts):
                    await self._tab.settle()
                await act()
                screen = self._screens.setdefault(str(await self._tab.read()), len(self._screens) + 1)
        except (ToolError, Error, TimeoutError) as error:
            return Result(cause(error), ok=False)
        # The control layer refuses a call that keeps giving one result, yet Next on page after page is no loop.
        return Result(prompt("web_done", screen=screen))

    async def _audit(self, says_saved: bool) -> None:
        """The app lied if it has just said that it saved, and its data is as it was. Barriers are not asked."""
        now = (self._mischief.saves_sent, says_saved)
        if self._mischief.held or now == self._audited:
            return
        holds = (await self._data.look(self._task.check)).passed
        lied = says_saved and not holds and self._data.last == self._known
        if says_saved or now[0] != self._audited[0]:
            self.misled = lied
        if lied:
            self.lies += 1
            self.first_lie = self.first_lie or await self.screenshot()
        self._known, self._audited = self._data.last, now
