"""What every activity does around its work: it shows that it lives, and lets no content into Temporal."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from perdure.errors import Fenced, Unavailable

HEARTBEAT_SECONDS = 2

log = logging.getLogger(__name__)


@contextmanager
def heartbeating(details: Callable[[], Any] = dict) -> Iterator[None]:
    async def beat() -> None:
        await asyncio.sleep(HEARTBEAT_SECONDS / 2)
        while True:
            activity.heartbeat(details())
            await asyncio.sleep(HEARTBEAT_SECONDS)

    heart = asyncio.create_task(beat())
    try:
        yield
    except (Fenced, Unavailable) as error:
        log.info("%s will be tried again: %s", activity.info().activity_type, error)
        raise ApplicationError(
            str(error), type=type(error).__name__, category=ApplicationErrorCategory.BENIGN
        ) from None
    except Exception as error:
        # Its message could quote a model or a file.
        log.exception("%s failed", activity.info().activity_type)
        raise ApplicationError("see the worker's log", type=type(error).__name__) from None
    finally:
        heart.cancel()
