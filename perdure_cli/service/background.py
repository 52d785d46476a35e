"""Starts the service in the background for a command that needs one."""

import time

from perdure.home import Home
from perdure.settings import Settings
from perdure_cli.service import children
from perdure_cli.service.instance import answer, holder, locate
from workers.embedded.ports import free_port
from workers.embedded.processes import Log, spawn
from workers.embedded.programs import ensure_needed

_PATIENCE_SECONDS = 120


def ensure_service(settings: Settings) -> None:
    """Return once jobs can be submitted. Two callers may race: the home's lock lets one `perdure up` through."""
    if settings.url or _ready(settings):
        return
    home = Home(settings)
    if not holder(home):
        ensure_needed(settings)  # Here, where its progress can be seen.
    home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = Log(home.path / "logs/service.log")
    ours = None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _ready(settings):
        if time.monotonic() > deadline:
            raise log.failure(f"The service is not ready after {_PATIENCE_SECONDS} s; `perdure doctor` may say why")
        if ours and ours.poll() is not None and not holder(home):
            raise log.failure("The service did not start")
        if not ours and not holder(home):
            port = settings.port if "port" in settings.model_fields_set else free_port(settings.port)
            ours = spawn(children.command("up", f"--port={port}"), home.path, log, children.environment(settings))
        time.sleep(0.05)
    if ours and (winner := holder(home)) and winner.pid != ours.pid:
        ours.kill()  # Or, slow to start, it might bring the service back after `perdure down`.
        ours.wait()


def _ready(settings: Settings) -> bool:
    addresses = locate(settings)
    return addresses is not None and answer(addresses.api_url, "/readyz") == 200
