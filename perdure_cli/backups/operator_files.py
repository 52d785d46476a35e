"""What an operator has put in a home, as a backup holds it: extensions, skills, roles, prompts and settings."""

import shutil
import tomllib
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import tomli_w

from perdure.errors import Conflict
from perdure.extensions.loading import GROUP

FOLDERS = ("extensions", "skills", "roles", "prompts")
CONFIG, SET_ASIDE = "config.toml", "config.restored.toml"

CREDENTIALS = {"token", "secret_key", "embeddings_key", "query_database_url", "temporal_api_key"}
PLACES = {"home", "url", "bind", "port", "allowed_hosts", "host", "programs", "database_url"}
"""With these or Temporal's, a restored home would run on the old one's servers, or pass for it."""


def pack(home: Path, draft: Path) -> list[str]:
    """Copy them, and return the names of the settings that were left out."""
    try:
        for name in FOLDERS:
            if (home / name).is_dir():
                shutil.copytree(home / name, draft / name, ignore=lambda *_: ["__pycache__"], copy_function=_copy)
    except shutil.Error as error:
        source, _, cause = error.args[0][0]
        raise Conflict(f"{source} cannot be backed up: {cause}") from None
    if not (home / CONFIG).exists():
        return []
    kept, left_out = _portable(home / CONFIG)
    (draft / CONFIG).write_text(tomli_w.dumps(kept), "utf-8")
    return left_out


def _copy(source: str, target: str) -> None:
    """What a link leads to, since that may be lost with the home. One that leads nowhere stays a link."""
    shutil.copy2(source, target, follow_symlinks=Path(source).exists())


def unpack_config(draft: Path, home: Path) -> Path | None:
    """A home keeps its own. Returns where the backup's was put instead, if it says anything else."""
    ours, theirs = home / CONFIG, draft / CONFIG
    if not theirs.exists():
        return None
    theirs.chmod(0o600)
    if not ours.exists():
        theirs.rename(ours)
    elif not all(_portable(ours)[0].get(name) == value for name, value in _portable(theirs)[0].items()):
        return theirs.replace(home / SET_ASIDE)
    return None


def _portable(file: Path) -> tuple[dict[str, Any], list[str]]:
    stored = {name.lower(): value for name, value in tomllib.loads(file.read_text("utf-8-sig")).items()}
    left_out = [name for name in stored if name in CREDENTIALS | PLACES or name.startswith("temporal_")]
    kept = {name: value for name, value in stored.items() if name not in left_out}
    for name, endpoint in kept.get("endpoints", {}).items():
        if endpoint.pop("key", None):
            left_out.append(f"endpoints.{name}.key")
    return kept, left_out


def installed() -> set[str]:
    """The extensions that are packages, which no backup holds."""
    return entry_points(group=GROUP).names
