"""What a model's name says by itself."""

from pathlib import Path
from typing import Any

FROM_FILES = ("scripted", "network")


def is_keyless(model: str) -> bool:
    """It is code, and costs nothing."""
    return model.partition(":")[0].lower() in ("planner", *FROM_FILES)


def anchored(model: Any, folder: Path = Path()) -> Any:
    """A script's or a network's path, made one that a worker can follow."""
    provider, _, file = str(model).partition(":")
    return f"{provider}:{(folder / Path(file).expanduser()).resolve()}" if provider in FROM_FILES and file else model
