"""A backup is one archive: a manifest, a `pg_dump`, the files of this home's jobs, and the operator's own."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from pydantic import BaseModel, ValidationError

from perdure.errors import Conflict, Invalid, PerdureError
from perdure.home import Home
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database, restoring
from perdure.store.migrate import MIGRATIONS, missing
from perdure_cli.backups import operator_files
from perdure_cli.service.instance import claim, holder, without_passwords
from workers.embedded.postgres import Postgres
from workers.embedded.programs import ensure_postgres
from workers.embedded.temporal import Temporal

MANIFEST, DUMP, FOLDERS = "manifest.json", "database.dump", ("workspaces", "jobs", "shadow")
_PASSWORD = re.compile(r"^(\w+://[^:/@]*):([^/]*)(@.*)")


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    migrations: list[int]
    host: str
    home: Path
    sealed: str | None
    """One of the sealed secrets, by which a restore tells whether it has their key. The key is never in a backup."""
    left_out: list[str] = []
    """The settings in config.toml that the backup's copy lacks."""
    installed: list[str] = []
    """The extensions that were installed as packages."""


class Restoration(NamedTuple):
    manifest: Manifest
    unfinished: int
    config_set_aside: Path | None


def back_up(settings: Settings, archive: Path) -> Manifest:
    """Jobs may be running. The dump is one instant, and the files are copied after it."""
    home = _local(settings)
    if archive.exists() or not archive.parent.is_dir():
        raise Invalid(f"{archive} already exists" if archive.exists() else f"there is no folder {archive.parent}")
    if any(archive.is_relative_to(home.path / name) for name in (*FOLDERS, *operator_files.FOLDERS)):
        raise Invalid(f"{archive} is among the files that it would hold")
    if not (settings.database_url or Postgres(settings).folder.exists()):
        raise Invalid(f"{home.path} holds no database", "home")
    with ExitStack() as stack:
        running = home.addresses() if holder(home) else None
        url = running.database_url if running else settings.database_url or stack.enter_context(_database(settings))
        draft = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".perdure-backup-", dir=archive.parent)))
        manifest = asyncio.run(_describe(home, url))
        manifest.left_out, manifest.installed = (
            operator_files.pack(home.path, draft),
            sorted(operator_files.installed()),
        )
        drafted = [MANIFEST, DUMP, *(each.name for each in draft.iterdir())]
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2))
        _postgres(settings, url, "pg_dump", "--format=custom", "--compress=0", "--file", draft / DUMP)
        present = [name for name in FOLDERS if (home.path / name).exists()]
        whole = draft / "archive"
        whole.touch(mode=0o600)
        # Exit code 1 says that files changed as they were read, as those of a running job do.
        _run(["tar", "-czSf", whole, "-C", draft, *drafted, "-C", home.path, *present], allowed=1)
        with whole.open("rb") as written:
            os.fsync(written.fileno())
        whole.rename(archive)
    return manifest


def restore_from(
    settings: Settings, archive: Path, *, resume: bool, drop_secrets: bool, drop_extensions: bool
) -> Restoration:
    """One that is cut short can be run again."""
    home = _local(settings)
    manifest = _read_manifest(archive)
    if manifest.sealed and not drop_secrets:
        _require_key(settings, manifest.sealed)
    if not drop_extensions and (absent := sorted(set(manifest.installed) - operator_files.installed())):
        raise Conflict(
            f"The backup was made with extensions that are not installed here: {', '.join(absent)}. Install their "
            "packages, or pass --drop-extensions to go without them and any gates that they hold. Nothing was changed."
        )
    with _database(settings) as url, tempfile.TemporaryDirectory(prefix=".restore-", dir=home.path) as name:
        draft = Path(name)
        _run(["tar", "-xzf", archive, "--no-same-owner", "-C", draft])
        asyncio.run(_begin(url))
        options = ("--clean", "--if-exists", "--no-owner", "--no-acl", "--single-transaction")
        _postgres(settings, url, "pg_restore", *options, draft / DUMP)
        for folder in (folder for name in (*FOLDERS, *operator_files.FOLDERS) for folder in (draft / name).glob("*")):
            place = home.path / folder.relative_to(draft)
            place.parent.mkdir(exist_ok=True)
            if not place.exists():  # Where only the database was lost, the files here are the later ones.
                folder.rename(place)
        set_aside = operator_files.unpack_config(draft, home.path)
        os.sync()
        if not settings.temporal_address:  # Its workflows are ahead of this database. The keeper makes new ones.
            Temporal(settings).stop()
            shutil.rmtree(Temporal(settings).folder, ignore_errors=True)
        return Restoration(manifest, asyncio.run(_finish(home, url, manifest, resume, drop_secrets)), set_aside)


def _local(settings: Settings) -> Home:
    if settings.url:
        raise Invalid("backups are made and restored on a worker's host; run this there, with PERDURE_URL unset", "url")
    return Home(settings)


def _require_key(settings: Settings, sealed: str) -> None:
    try:
        Vault(settings).unseal(sealed)
    except Conflict:
        raise Conflict(
            f"The backup's secrets were sealed with another key. Copy the old home's secret.key to {settings.home}, or "
            "set PERDURE_SECRET_KEY. If the key is lost, --drop-secrets restores without secrets, hooks and notifiers."
        ) from None


@contextmanager
def _database(settings: Settings) -> Iterator[str]:
    """With `perdure up` kept out, and the embedded server running if there is no other."""
    with claim(Home(settings), os.getpid()):
        if settings.database_url:
            yield settings.database_url
            return
        server = Postgres(settings)
        try:
            server.start()
            yield server.url()
        finally:
            server.stop()


def _read_manifest(archive: Path) -> Manifest:
    if not archive.is_file():
        raise Invalid(f"there is no file {archive}")
    try:
        manifest = Manifest.model_validate_json(_run(["tar", "-xzOf", archive, "--occurrence", MANIFEST]))
    except (PerdureError, ValidationError):
        raise Invalid(f"{archive} is not a backup that this Perdure can read") from None
    if not set(manifest.migrations) <= set(MIGRATIONS):
        raise Conflict(f"{archive} was made by a newer Perdure. Upgrade this one; nothing was changed.")
    return manifest


async def _describe(home: Home, url: str) -> Manifest:
    async with Database.opened(url) as database:
        applied = set(MIGRATIONS) - set(await missing(database))
        if not applied:
            raise Invalid("Perdure has never run on this database", "database_url")
        sealed = await restoring.anything_sealed(database)
    return Manifest(
        made_at=datetime.now(UTC), migrations=sorted(applied), host=home.host(), home=home.path, sealed=sealed
    )


async def _begin(url: str) -> None:
    async with Database.opened(url) as database, database.transaction() as transaction:
        await restoring.begin(transaction)


async def _finish(home: Home, url: str, manifest: Manifest, resume: bool, drop_secrets: bool) -> int:
    async with Database.opened(url) as database, database.transaction() as transaction:
        await restoring.open_up(transaction)
        await restoring.move(transaction, manifest.host, manifest.home, home.host(), home.path)
        if drop_secrets:
            await restoring.drop_secrets(transaction)
        return await restoring.warn_jobs(transaction, manifest.made_at, pause=not resume)


def _postgres(settings: Settings, url: str, program: str, *arguments: str | Path) -> None:
    env = dict(os.environ)
    if parts := _PASSWORD.match(url):  # Anyone can read a command line.
        url, env["PGPASSWORD"] = parts[1] + parts[3], unquote(parts[2])
    _run([ensure_postgres(settings).with_name(program), "--no-password", "--dbname", url, *arguments], env=env)


def _run(command: list[str | Path], *, allowed: int = 0, env: dict[str, str] | None = None) -> bytes:
    program = Path(command[0]).name
    try:
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise Conflict(f"{program} cannot be run: {error.strerror}") from None
    if done.returncode not in (0, allowed):
        cause = "\n".join(done.stderr.decode(errors="replace").splitlines()[-10:])
        raise PerdureError(f"{program} failed: {without_passwords(cause)}")
    return done.stdout
