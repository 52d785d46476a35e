"""Leave the worker that started this process, so that nothing that happens to the worker reaches it."""

import json
import os
import sys

from .layout import Plan


def detach() -> Plan:
    plan: Plan = json.load(sys.stdin.buffer)
    if os.fork():
        os._exit(0)
    os.setsid()
    return plan


def ready(plan: Plan) -> None:
    """Let go of standard error, which the worker reads to its end."""
    log = os.open(f"{plan['folder']}/runner.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 2)
    os.close(log)
