"""Removing the files of deleted jobs from this host."""

import asyncio
import logging
from contextlib import suppress

from perdure.errors import Unavailable
from perdure.store import Database, deletion
from perdure.workspace.runner import Refused
from perdure.workspace.runner.layout import remove
from perdure.workspace.runner.shadow.git import Repository
from perdure.workspace.snapshots import GIT

BATCH = 500
EVERY_SECONDS = 5

log = logging.getLogger(__name__)


async def clear_remains(database: Database, host: str) -> None:
    """Runs until cancelled. A folder is forgotten only after its removal, so a crash leaves none behind."""
    while True:
        with suppress(Unavailable):
            folders = await deletion.remains(database, host, BATCH)
            for folder in folders:
                if not folder.is_symlink():
                    await asyncio.to_thread(remove, folder)
                if folder.exists():
                    log.warning("%s belonged to a deleted job, and cannot be removed", folder)
                await deletion.cleared(database, host, folder)
            for shadow in {folder.parents[2] for folder in folders if folder.match("shadow/*/refs/jobs/*")}:
                with suppress(Refused):  # Most often the whole repository has gone with its last job.
                    await asyncio.to_thread(Repository(GIT, shadow).run, "gc", "--quiet")
        await asyncio.sleep(EVERY_SECONDS)
