"""`perdure backup` and `perdure restore`."""

from pathlib import Path
from typing import Annotated

import typer

from perdure_cli.common import AsJson, as_json, remark, say

Archive = Annotated[Path, typer.Argument(metavar="FILE", help="The archive, such as perdure.tar.gz.")]


def backup(archive: Archive, json: AsJson = False) -> None:
    """Write the database and this home's workspaces, extensions and settings to one file. Jobs may be running."""
    from perdure.settings import load_settings
    from perdure_cli.backups.archive import back_up

    settings, archive = load_settings(), archive.resolve()
    manifest = back_up(settings, archive)
    size = archive.stat().st_size
    report = {"file": archive, "bytes": size, "made_at": manifest.made_at, "needs_key": bool(manifest.sealed)}
    say(as_json(report) if json else f"Wrote {archive} ({size:,} bytes).")
    if manifest.sealed:
        key = "PERDURE_SECRET_KEY" if settings.secret_key else settings.home / "secret.key"
        remark(f"Its secrets are sealed with {key}, which is not in it. Keep a copy of that somewhere else.")


def restore(
    archive: Archive,
    resume: Annotated[bool, typer.Option("--resume", help="Pause no job, schedule or hook.")] = False,
    drop_secrets: Annotated[bool, typer.Option("--drop-secrets", help="Leave out all that is sealed.")] = False,
    drop_extensions: Annotated[
        bool, typer.Option("--drop-extensions", help="Go without extension packages that are not installed here.")
    ] = False,
    json: AsJson = False,
) -> None:
    """Restore a backup into a new home or an empty database. Unfinished jobs come back paused."""
    from perdure.settings import load_settings
    from perdure_cli.backups.archive import restore_from

    manifest, unfinished, set_aside = restore_from(
        load_settings(), archive.resolve(), resume=resume, drop_secrets=drop_secrets, drop_extensions=drop_extensions
    )
    if set_aside:
        remark(f"This home keeps its own config.toml. The backup's differs, and is in {set_aside}.")
    if manifest.left_out:
        remark(f"A backup holds no keys or addresses. Set again any that you need: {', '.join(manifest.left_out)}.")
    if json:
        print(as_json({"made_at": manifest.made_at, "unfinished": unfinished, "paused": not resume}))
        return
    say(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC. Start the service with `perdure up`.")
    if not resume:
        say(
            f"Unfinished jobs ({unfinished}), schedules and hooks are paused, as they may have done more after the "
            "backup than they remember. `perdure jobs --status paused` lists the jobs; `perdure resume JOB` frees one."
        )
