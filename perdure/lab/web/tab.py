"""Eyes and hands on one page. A press is a real click where the control was seen, so it can miss."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Dialog, ElementHandle, Error, Page

from perdure.errors import ToolError
from perdure.lab.web.view import Control, View
from perdure.prompts import prompt
from perdure.text import clean_json

MOST_CONTROLS = 200
MOST_TEXT = 12_000
SETTLE_SECONDS = 10
"""A request that takes longer is taken for one that stays open."""
ANSWER_SECONDS = 60

_READ = Path(__file__).with_name("reading.js").read_text("utf-8")
_FIND = "number => window[Symbol.for('perdure.controls')]?.[number - 1]"
_AIM = """control => {
    control.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (control.target === "_blank") control.target = "";
    const box = control.getClientRects()[0];
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
_OBSTACLE = """(control, [x, y]) => {
    const top = control.getRootNode().elementFromPoint(x, y), box = control.getBoundingClientRect();
    if ([control, ...(control.labels ?? [])].some((each) => each.contains(top))) return null;
    return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom ? "covered" : "moved";
}"""
_BREATHE = {"expression": "new Promise((go) => setTimeout(go, 25))", "awaitPromise": True}


class Tab:
    def __init__(self, page: Page, session: CDPSession) -> None:
        self.page, self._session = page, session
        self.held: Callable[[], int] = lambda: 0
        """How many requests are kept back on purpose, and so not waited for."""
        self._open: set[str] = set()
        self._begun = 0
        self._said: list[str] = []
        session.on("Network.requestWillBeSent", self._begin)
        session.on("Network.loadingFinished", self._end)
        session.on("Network.loadingFailed", self._end)
        page.on("dialog", self._agree)
        page.on("popup", lambda popup: popup.close())

    @classmethod
    async def on(cls, page: Page) -> "Tab":
        # Playwright's own events tell of an intercepted request late, so a page that is saving could seem at rest.
        session = await page.context.new_cdp_session(page)
        await session.send("Network.enable")
        return cls(page, session)

    async def open(self, url: str) -> None:
        self._open.clear()
        if await self.page.goto(url) is None:  # Only the fragment differed.
            await self.page.reload()
        await self.settle()

    async def read(self) -> View:
        try:
            found = await self.page.evaluate(_READ, [MOST_CONTROLS, MOST_TEXT])
        except Error:  # The page went elsewhere by itself.
            await self.settle()
            found = await self.page.evaluate(_READ, [MOST_CONTROLS, MOST_TEXT])
        controls, text = clean_json(found)
        return View([Control(number, *each) for number, each in enumerate(controls, 1)], "\n".join([*self._said, text]))

    async def press(self, number: int) -> None:
        _, (x, y) = await self._reach(number)
        await self.page.mouse.click(x, y)
        await self.settle()

    async def fill(self, number: int, text: str, keyboard: Callable[[str], str] = str) -> None:
        control, _ = await self._reach(number)
        if await control.evaluate("control => control.localName") == "select":
            await control.select_option(label=text, timeout=SETTLE_SECONDS * 1000)
        else:
            await control.fill(keyboard(text))
        await self.settle()

    async def settle(self) -> None:
        """Until the page's requests are answered, and it has had a moment to start more."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline:
            before = self._begun, len(self._open)
            with suppress(Error):  # A navigation ends the breath.
                await self._session.send("Runtime.evaluate", _BREATHE)
                if before == (self._begun, len(self._open)) and len(self._open) <= self.held():
                    return
            await asyncio.sleep(0.01)
        self._open.clear()

    async def _reach(self, number: int) -> tuple[ElementHandle, list[float]]:
        self._said.clear()
        control = (await self.page.evaluate_handle(_FIND, number)).as_element()
        if not (control and (point := await control.evaluate(_AIM))):
            raise ToolError(prompt("web_absent"))
        await self.page.mouse.move(*point)
        if obstacle := await control.evaluate(_OBSTACLE, point):
            raise ToolError(prompt(f"web_{obstacle}"))
        if await control.evaluate("control => control.disabled"):
            raise ToolError(prompt("web_disabled"))
        return control, point

    def _begin(self, event: dict[str, Any]) -> None:
        if event.get("type") != "EventSource":
            self._begun += 1
            self._open.add(event["requestId"])

    def _end(self, event: dict[str, Any]) -> None:
        self._open.discard(event["requestId"])

    async def _agree(self, dialog: Dialog) -> None:
        self._said.append(prompt("web_dialog", words=clean_json(dialog.message[:500])))
        await dialog.accept()


def cause(error: Exception) -> str:
    """The lines after the first are Playwright's log, which repeats what was typed."""
    return str(error).partition("\n")[0] or f"the page did not answer within {ANSWER_SECONDS} s"
