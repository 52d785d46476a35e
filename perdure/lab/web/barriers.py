"""Barriers, set in the browser so that any app can have them unchanged."""

import asyncio
import html
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import Page, Route

from perdure.schema.visits import VisitSpec

SLOW_MOVES = 3
"""A slow save lasts until the persona waits, or for this many moves. No clock decides it, so a run repeats."""
SLOW_FORM_SECONDS = 2
"""A form that loads a page leaves nothing to do meanwhile."""

_IN_PAGE = Path(__file__).with_name("mischief.js").read_text("utf-8").strip()


class Mischief:
    def __init__(self, visit: VisitSpec, fired: int) -> None:
        self._kind, _, once = visit.barrier.partition("-")
        self._once, self._saves, self._success = bool(once), visit.saves, visit.success
        self.fired, self.saves_sent, self._moves = fired, 0, 0
        self.held: list[Route] = []

    async def set_on(self, page: Page) -> None:
        await page.route(lambda url: fnmatchcase(urlsplit(url).path, self._saves.path), self._intercept)
        if self._kind in ("dodge", "banner"):
            await page.expose_function("perdureFired", lambda: self._fire())
            await page.add_init_script(f"{_IN_PAGE}.{self._kind}();")

    def typed(self, text: str) -> str:
        if self._kind != "drop" or self.fired or len(text) < 2:
            return text
        self._fire()
        return text[: len(text) // 2] + text[len(text) // 2 + 1 :]

    async def pass_time(self, moves: int = 1) -> bool:
        """Says whether a slow save went through."""
        self._moves += moves
        if not self.held or self._moves < SLOW_MOVES:
            return False
        while self.held:
            await self.held.pop(0).continue_()
        return True

    def _fire(self) -> None:
        self.fired += 1

    async def _intercept(self, route: Route) -> None:
        if route.request.method in ("GET", "HEAD", "OPTIONS"):
            return await route.continue_()
        self.saves_sent += 1
        if self._kind not in ("lie", "fail", "slow") or (self._once and self.fired):
            return await route.continue_()
        self._fire()
        match self._kind, route.request.is_navigation_request():
            case "fail", _:
                await route.fulfill(status=503, content_type="text/plain", body="Service unavailable")
            case "lie", False:
                await route.fulfill(status=self._saves.status, json=self._saves.body)
            case "lie", True:
                await route.fulfill(content_type="text/html; charset=utf-8", body=html.escape(self._success))
            case "slow", False:
                self._moves = self._moves if self.held else 0
                self.held.append(route)
            case "slow", True:
                await asyncio.sleep(SLOW_FORM_SECONDS)
                await route.continue_()
        return None
