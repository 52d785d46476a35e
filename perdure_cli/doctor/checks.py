"""The checks behind `perdure doctor`. To add one, write a function from settings to a finding, and list it."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.service import RPCError

from perdure.errors import Conflict, PerdureError
from perdure.extensions.loading import load
from perdure.home import Home
from perdure.memory.embeddings import Embeddings
from perdure.models import credentials
from perdure.models.names import is_keyless
from perdure.settings import Settings, load_settings
from perdure.store import probe
from perdure.store.memory_index import has_vectors
from perdure.text import printable
from perdure.workspace import sandbox_fault
from perdure_cli.common import with_client
from perdure_cli.service.instance import answer, holder, locate, without_passwords
from workers.embedded.ports import require_free
from workers.embedded.programs import ensure_bwrap, ensure_needed
from workflows.connection import connect


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "off", "warning", "broken"]
    detail: str
    fix: str | None = None


_STOPPED = Finding("off", "not running")


def home(settings: Settings) -> Finding:
    path, nearest = settings.home, _nearest(settings.home)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Finding("broken", f"{nearest} is not a folder that you can write to", "Set PERDURE_HOME to one.")
    for name in ("token", credentials.FILE):
        if (path / name).exists() and (path / name).stat().st_mode & 0o077:
            return Finding("broken", f"other users may read {path / name}", f"Run: chmod 600 '{path / name}'")
    if path.exists() and path.stat().st_mode & 0o077:
        return Finding("warning", f"other users can look inside {path}", f"Run: chmod 700 '{path}'")
    return Finding("ok", str(path))


def disk(settings: Settings) -> Finding:
    free = shutil.disk_usage(_nearest(settings.home)).free / 1e9
    if free < 2:
        return Finding("broken" if free < 0.2 else "warning", f"only {free:.2f} GB free", "Free space, or delete jobs.")
    return Finding("ok", f"{free:.0f} GB free")


def programs(settings: Settings) -> Finding:
    needed = ensure_needed(settings)
    for program in needed:
        if not shutil.which(program) or subprocess.run([program, "--version"], capture_output=True).returncode:
            fix = "Replace it." if settings.programs else f"Delete {program.parent.parent}; it is then fetched again."
            return Finding("broken", f"{program} does not run", fix)
    return Finding("ok", ", ".join(program.name for program in needed) or "none needed")


def sandbox(settings: Settings) -> Finding:
    if settings.sandbox == "none":
        return Finding("warning", "turned off: commands run with the worker's own rights")
    bwrap = ensure_bwrap(settings)
    if fault := sandbox_fault(bwrap) if bwrap else "bubblewrap is not to be had on this platform":
        fix = "Until it works, every command needs approval. See 'The sandbox' in docs/deploy.md."
        return Finding("broken", fault, fix)
    return Finding("ok", "bubblewrap")


def git(settings: Settings) -> Finding:
    found = shutil.which("git")
    return Finding("ok", found) if found else Finding("broken", "git is not on PATH", "Install git.")


def postgres(settings: Settings) -> Finding:
    url = _database_url(settings)
    if not url:
        return _STOPPED
    try:
        asyncio.run(probe(url))
    except PerdureError as error:
        fix = "Check PERDURE_DATABASE_URL, and that the server is up." if settings.database_url else None
        return Finding("broken", str(error), fix or f"See {settings.home}/logs/postgres.log.")
    return Finding("ok", url)


def temporal(settings: Settings) -> Finding:
    running = locate(settings)
    address = settings.temporal_address or (running and running.temporal_address)
    if not address:
        return _STOPPED
    if fault := asyncio.run(_temporal_fault(settings.model_copy(update={"temporal_address": address}))):
        own = "Check PERDURE_TEMPORAL_ADDRESS, the namespace, TLS and API key, and that the server is up."
        fix = own if settings.temporal_address else f"See {settings.home}/logs/temporal.log."
        return Finding("broken", f"{address}: {fault}", fix)
    return Finding("ok", f"{address}, namespace {settings.temporal_namespace}")


def api(settings: Settings) -> Finding:
    if settings.url:
        with_client(lambda client: client.workers())
        return Finding("ok", settings.url)
    running = locate(settings)
    if running and answer(running.api_url, "/readyz") == 200:
        return Finding("ok", running.api_url)
    if running:
        return Finding("broken", f"{running.api_url} is not ready", "It needs both Postgres and Temporal.")
    if holder(Home(settings)):
        return Finding("warning", "starting or stopping", "Ask again in a few seconds.")
    try:
        require_free(settings.port, settings.bind)
    except Conflict as error:
        return Finding("broken" if "port" in settings.model_fields_set else "warning", str(error))
    return replace(_STOPPED, fix="`perdure up` or `perdure run` starts it.")


def workers(settings: Settings) -> Finding:
    if not (settings.url or locate(settings)):
        return _STOPPED
    if count := len(with_client(lambda client: client.workers())):
        return Finding("ok", f"{count} running")
    return Finding("broken", "none is running, so jobs wait", "Start one with `perdure worker`.")


def model(settings: Settings) -> Finding:
    if is_keyless(settings.model):
        return Finding("ok", f"{settings.model} needs no key")
    served_by = settings.model.partition(":")[0] if ":" in settings.model else "anthropic"
    if served_by in settings.endpoints or served_by not in ("anthropic", "openai"):
        return Finding("ok", f"{settings.model} (not tried)")
    provider: credentials.Provider = "OPENAI" if settings.model.startswith("openai:") else "ANTHROPIC"
    if pair := credentials.current(Home(settings), provider):
        key = "no key" if pair.key == credentials.NO_KEY else "a key"
        return Finding("ok", f"{settings.model}, with {key} (not tried)")
    return Finding("warning", f"no key here for {settings.model}", f"Export {provider}_API_KEY.")


def memory(settings: Settings) -> Finding:
    alone = "text search serves alone"
    if settings.embeddings == "none":
        return Finding("off", f"{alone}: embeddings are turned off")
    url = _database_url(settings)
    try:
        if url and not asyncio.run(has_vectors(url)):
            return Finding(
                "warning", f"{alone}: Postgres lacks pgvector", "Install pgvector 0.7 or later, and restart."
            )
    except PerdureError:
        return Finding("off", "Postgres is needed first")
    if fault := asyncio.run(Embeddings(settings).fault()):
        return Finding("warning", f"{alone}: {fault}", "See 'Embeddings' in docs/memory.md.")
    return Finding("ok", f"text search, and {settings.embeddings}")


def extensions(settings: Settings) -> Finding:
    if not settings.extensions:
        return Finding("off", "turned off, gates included")
    reports = load(settings).reports
    if faults := "; ".join(f"{report.name}: {report.fault}" for report in reports if report.fault):
        gate = any(report.gate and report.fault for report in reports)
        effect = "No tool is called while a gate is broken. " if gate else ""
        return Finding("broken" if gate else "warning", printable(faults), f"{effect}Mend or remove it, and reload.")
    return Finding("ok", printable(", ".join(report.name for report in reports)) or "none")


CHECKS: list[Callable[[Settings], Finding]] = [
    home,
    disk,
    programs,
    sandbox,
    git,
    postgres,
    temporal,
    api,
    workers,
    model,
    memory,
    extensions,
]
REMOTE_CHECKS: list[Callable[[Settings], Finding]] = [api, workers]


def examine() -> Iterator[tuple[str, Finding]]:
    try:
        settings = load_settings()
    except PerdureError as error:
        yield "settings", Finding("broken", str(error), "Correct or remove that setting.")
        return
    yield "settings", Finding("ok", "valid")
    for check in REMOTE_CHECKS if settings.url else CHECKS:
        try:
            finding = check(settings)
        except (PerdureError, OSError) as error:
            finding = Finding("broken", str(error))
        yield check.__name__, replace(finding, detail=without_passwords(finding.detail))


async def _temporal_fault(settings: Settings) -> str | None:
    try:
        async with asyncio.timeout(10):
            client = await connect(settings)
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
    except (PerdureError, RPCError, RuntimeError, TimeoutError) as error:
        return str(error) or "no answer in 10 s"
    return None


def _database_url(settings: Settings) -> str | None:
    running = locate(settings)
    return settings.database_url or (running.database_url if running else None)


def _nearest(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())
