"""Delivering what is in the outbox: at least once, and under the same id each time."""

import asyncio

import httpx
from temporalio import activity

from activities.heartbeat import heartbeating
from activities.intake import Intake
from perdure.errors import Conflict
from perdure.store import notifications
from perdure.webhooks.signing import signed
from perdure.webhooks.wording import body_of

BATCH = 100
PATIENCE = 15
LONGEST_PAUSE = 3600
ATTEMPTS = 84
"""With pauses that double from a second to an hour, about three days."""


class Courier:
    def __init__(self, intake: Intake) -> None:
        self._database = intake.database
        self._dispatcher = intake.dispatcher
        self._vault = intake.vault

    async def send_off(self) -> None:
        """Give a workflow to each notification that may have none."""
        while owed := await notifications.take_owed(self._database, BATCH):
            for notification in owed:
                if not await self._dispatcher.notify(notification):
                    return

    @activity.defn
    async def post(self, notification: str) -> float | None:
        """One attempt. Returns the seconds until the next, if there is to be one."""
        with heartbeating():
            letter = await notifications.pending(self._database, notification)
            if letter is None:
                return None
            attempts = letter.notification.attempts + 1
            status, detail, asked = await self._attempt(letter)
            if status == "pending" and attempts >= ATTEMPTS:
                status = "failed"
            pause = min(max(asked, 2.0 ** (attempts - 1)), LONGEST_PAUSE) if status == "pending" else None
            await notifications.record_attempt(self._database, notification, status, detail, pause)
            return pause

    async def _attempt(self, letter: notifications.Letter) -> tuple[str, str, float]:
        """The status that follows, why, and how long the receiver asked us to wait."""
        body = body_of(letter.notification)
        try:
            url = self._vault.unseal(letter.sealed_url)
            headers = signed(self._vault.unseal(letter.sealed_secret), letter.notification.id, body)
            client = await asyncio.to_thread(httpx.AsyncClient, timeout=None)  # It loads certificates.
            async with (
                asyncio.timeout(PATIENCE),
                client,
                client.stream("POST", url, content=body, headers=headers) as r,
            ):
                code, asked = r.status_code, r.headers.get("retry-after", "")
        except Conflict as error:
            return "pending", str(error), 0
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            return "pending", type(error).__name__, 0  # Its message could quote the URL.
        status = "delivered" if httpx.codes.is_success(code) else "failed" if code == httpx.codes.GONE else "pending"
        return status, f"HTTP {code}", float(asked) if asked.isdecimal() else 0
