"""Keeping a process's extensions as the latest reload asked. Postgres counts the reloads, so none is missed."""

import asyncio
import logging
from contextlib import suppress

from perdure.errors import Unavailable
from perdure.extensions import loading, registry
from perdure.schema.extensions import ExtensionReport
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database, extensions
from perdure.store.changes import Changes

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, settings: Settings, database: Database, vault: Vault, worker: str | None = None) -> None:
        self._settings, self._database, self._vault, self._worker = settings, database, vault, worker
        self._generation: int | None = None
        self._turn = asyncio.Lock()

    @property
    def reports(self) -> list[ExtensionReport]:
        return [self._vault.mask.scrub(report)[0] for report in registry.current.reports]

    async def catch_up(self) -> None:
        async with self._turn:
            if (wanted := await extensions.generation(self._database)) != self._generation:
                await self._vault.refresh(self._database)
                await self._reload()
                self._generation = wanted
            if self._worker:
                await extensions.report(self._database, self._worker, wanted, self.reports)

    async def follow(self) -> None:
        """Runs until cancelled."""
        changes = Changes(self._database.url, extensions.CHANNEL)
        with changes.of("") as asked:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(changes.listen())
                while await asked.wait():
                    asked.clear()
                    with suppress(Unavailable):
                        await self.catch_up()
                        continue
                    await asyncio.sleep(1)
                    asked.set()

    async def _reload(self) -> None:
        # The old gates stand until the new ones do.
        fresh = await asyncio.to_thread(loading.load, self._settings)
        old, registry.current = registry.current, fresh
        for report in filter(lambda report: report.fault, fresh.reports):
            effect = "is a gate, so no tool will be called" if report.gate else "is skipped"
            log.warning("the extension %s did not load, and %s: %s", report.name, effect, report.fault)
        for hook in old.offers.hooks.get("on_unload", ()):
            try:
                await hook.function()
            except Exception:
                log.exception("the hook %s failed", hook.name)
