"""How one `perdure` process starts another with its own settings."""

import json
import os
import sys
from pathlib import Path

from pydantic import BaseModel, SecretStr

from perdure.settings import Settings


def command(*arguments: str) -> list[str]:
    # -P keeps a workspace's own `api/` or `workers/` from shadowing ours.
    return [sys.executable, "-P", "-m", "perdure_cli", *arguments]


def environment(settings: Settings) -> dict[str, str]:
    """This process's, with the settings that flags gave, and no path that depends on the current folder."""
    given = {name: getattr(settings, name) for name in settings.model_fields_set | {"home"}}
    return os.environ | {f"PERDURE_{name.upper()}": _text(value) for name, value in given.items() if value is not None}


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case SecretStr():
            return value.get_secret_value()
        case Path():
            return str(value.absolute())
        case _:
            return json.dumps(value, default=_revealed)


def _revealed(value: BaseModel | SecretStr) -> object:
    return value.get_secret_value() if isinstance(value, SecretStr) else dict(value)
