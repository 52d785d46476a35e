"""Spreading work over this machine's cores."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import psutil

T = TypeVar("T")
R = TypeVar("R")


def usable() -> int:
    return len(psutil.Process().cpu_affinity()) if psutil.LINUX else os.cpu_count() or 1


async def spread(work: Callable[[T], R], items: Sequence[T], most: int | None = None) -> AsyncIterator[R]:
    """The results, in order, each made in another process. `work` must be a module's own function."""
    if not sys.flags.safe_path:
        os.environ["PYTHONSAFEPATH"] = "1"  # Or a file in this folder could shadow the standard library in a child.
    pool = ProcessPoolExecutor(min(most or usable(), len(items)) or 1, multiprocessing.get_context("spawn"), _settle_in)
    try:
        for future in [pool.submit(work, item) for item in items]:
            yield await asyncio.wrap_future(future)
        await asyncio.to_thread(pool.shutdown)  # A pool that is still closing as Python exits prints a traceback.
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _settle_in() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=follow_parent, daemon=True).start()
