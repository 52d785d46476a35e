"""What the tests of further tools share."""

import sys
from pathlib import Path

import psutil

from tests.harness.messages_api import call


def results(service, job):
    """Each call's verdict, and what the model read of it."""
    entries = service.journal(job if isinstance(job, str) else job["id"], "act", "judge")
    return [(judge["verdict"], act["text"]) for act, judge in zip(entries[::2], entries[1::2], strict=True)]


def create(name, source, *tests, **more):
    cases = [{"arguments": arguments, "expected": expected} for arguments, expected in tests]
    return call("create_tool", name=name, description=f"Does {name}.", source=source, tests=cases, **more)


def use(tool, /, **arguments):
    return call("call_tool", name=tool, arguments=arguments)


def decide(service, job, approve=True, **more):
    """Rule on the one thing that the job asks, and return that."""
    assert service.wait(job)["reason"] == "approval"
    [asked] = service.get("/v1/approvals", job=job)["items"]
    service.post(f"/v1/approvals/{asked['id']}", {"approve": approve, **more})
    return asked


def odd_server(folder, *arguments, **fields):
    folder.mkdir(exist_ok=True)
    program = str(Path(__file__).with_name("odd_server.py"))
    return {"command": sys.executable, "args": ["-S", program, str(folder), *arguments], **fields}


def lines(file):
    return file.read_text().splitlines() if file.exists() else []


def alive(folder):
    """The processes that an odd server was, or started, and that still run."""
    found = []
    for pid in lines(folder / "pids"):
        try:
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                found.append(int(pid))
        except psutil.NoSuchProcess:
            continue
    return found
