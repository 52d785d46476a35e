"""Finds postgres, temporal and bwrap, fetching each into the user's cache the first time.

These functions block, so call them before an event loop starts, or in a thread.
"""

import fcntl
import hashlib
import platform
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from perdure.errors import Invalid, NotFound
from perdure.settings import Settings

# Neither server can open the files of another release series, so both are held to one.
POSTGRES = ("postgresql=18", "pgvector")
TEMPORAL_VERSION = "1.7.0"


@dataclass(frozen=True)
class Programs:
    postgres: Path
    """The server. `initdb`, `pg_dump` and `psql` are beside it."""
    temporal: Path
    bwrap: Path | None
    """None where the platform has no bubblewrap."""


def ensure_programs(settings: Settings) -> Programs:
    return Programs(ensure_postgres(settings), ensure_temporal(settings), ensure_bwrap(settings))


def ensure_needed(settings: Settings) -> list[Path]:
    """Only what `perdure up` would run with these settings."""
    needed = [
        None if settings.database_url else ensure_postgres(settings),
        None if settings.temporal_address else ensure_temporal(settings),
        None if settings.sandbox == "none" else ensure_bwrap(settings),
    ]
    return [program for program in needed if program]


def ensure_postgres(settings: Settings) -> Path:
    if settings.programs:
        return _provided(settings.programs, "postgres").resolve()
    return ensure_packages("postgres", *POSTGRES) / "bin/postgres"


def ensure_temporal(settings: Settings) -> Path:
    if settings.programs:
        return _provided(settings.programs, "temporal")

    def fetch(prefix: Path) -> None:
        from workers.embedded import download

        try:
            download.packages(prefix, [f"temporalio-cli={TEMPORAL_VERSION.rpartition('.')[0]}"])
        except NotFound:
            download.temporal_release(prefix, TEMPORAL_VERSION)

    return _cached("temporal", TEMPORAL_VERSION, fetch) / "bin/temporal"


def ensure_bwrap(settings: Settings) -> Path | None:
    """Ours if there is one for this platform, or else the system's."""
    if sys.platform != "linux":
        return None

    def fetch(prefix: Path) -> None:
        from workers.embedded import download

        with suppress(NotFound):
            download.packages(prefix, ["bubblewrap>=0.11"])

    folder = settings.programs or _cached("bubblewrap", "0.11", fetch) / "bin"
    found = shutil.which(folder / "bwrap") or shutil.which("bwrap")
    return Path(found).absolute() if found else None


def ensure_packages(name: str, *specs: str) -> Path:
    """The cached prefix that holds these conda-forge packages, e.g. `ensure_packages("llama", "llama.cpp")`."""

    def fetch(prefix: Path) -> None:
        from workers.embedded import download

        download.packages(prefix, specs)

    return _cached(name, " ".join(specs), fetch)


def _provided(folder: Path, name: str) -> Path:
    if not shutil.which(folder / name):
        raise Invalid(f"{folder} holds no program named {name}; add it, or unset this to have it fetched", "programs")
    return (folder / name).absolute()


def _cached(name: str, version: str, fetch: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256(f"{version} {platform.machine()}".encode()).hexdigest()[:8]
    prefix = platformdirs.user_cache_path("perdure") / f"{name}-{digest}"
    # Packages have their prefix written into them, so a marker stands in for an atomic rename.
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Fetching {name} into {prefix.parent}. This happens once.", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.mkdir()
            fetch(prefix)
            complete.touch()
    return prefix
