"""Run a program for as long as its parent lives, and then leave nothing that it started, however it hangs or forks."""

import ctypes
import os
import signal
import sys
import time

from .init import PR_SET_CHILD_SUBREAPER, kill_descendants

GRACE_SECONDS = 1


def main(parent: int, command: list[str]) -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    awaited = {signal.SIGCHLD, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        defaults = (signal.SIGPIPE, signal.SIGXFSZ)
        child = os.posix_spawnp(command[0], command, os.environ, setsigmask=(), setsigdef=defaults)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be started: {error.strerror}")
    os.close(0)  # So that the parent sees the program's own end of each.
    os.close(1)
    deadline = float("inf")
    while time.monotonic() < deadline and not _has_exited(child):
        heard = signal.sigtimedwait(awaited, 0.25)
        if os.getppid() != parent or (heard and heard.si_signo == signal.SIGTERM):
            deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
    kill_descendants()
    os._exit(0)


def _has_exited(child: int) -> bool:
    while pid := os.waitpid(-1, os.WNOHANG)[0]:
        if pid == child:
            return True
    return False
