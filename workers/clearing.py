"""Removing the files of deleted jobs from this host."""

import asyncio
import logging
from contextlib import suppress

from perdure.errors import Unavailable
from perdure.store import Database, deletion
from perdure.workspace.runner.layout import remove

BATCH = 500
EVERY_SECONDS = 5

log = logging.getLogger(__name__)


async def clear_remains(database: Database, host: str) -> None:
    """Runs until cancelled. A folder is forgotten only after its removal, so a crash leaves none behind."""
    while True:
        with suppress(Unavailable):
            for folder in await deletion.remains(database, host, BATCH):
                if not folder.is_symlink():
                    await asyncio.to_thread(remove, folder)
                if folder.exists():
                    log.warning("%s belonged to a deleted job, and cannot be removed", folder)
                await deletion.cleared(database, host, folder)
        await asyncio.sleep(EVERY_SECONDS)
