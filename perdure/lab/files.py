"""Reading and writing the lab's files, and choosing by name, with errors that say what there is."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from perdure.documents import PARSERS
from perdure.errors import Invalid
from perdure.schema.base import validated

M = TypeVar("M", bound=BaseModel)
S = TypeVar("S", bound=str)


def from_file(model: type[M], file: Path, fields: dict[str, Any]) -> M:
    try:
        return validated(model, fields)
    except Invalid as error:
        raise Invalid(f"{file}: {error}") from None


def named(file: Path) -> dict[str, str]:
    """What a file that gives no name is called."""
    return {"name": "-".join(re.findall(r"[A-Za-z0-9]+", file.stem))[:64] or "unnamed"}


def locate(name: str, shipped: Path) -> Path:
    """A file, or one of those in the folder `shipped` by its bare name."""
    if Path(name).suffix.lower() in PARSERS:
        return Path(name).expanduser()
    known = {file.stem: file for file in sorted(shipped.glob("*.yaml"))}
    if name.lower() not in known:
        raise Invalid(f"{name[:80]} is neither a .yaml, .toml or .json file, nor one of {', '.join(known)}")
    return known[name.lower()]


def among(known: Iterable[S], wanted: Sequence[str], what: str) -> list[S]:
    """Those that are wanted, or else all."""
    names = {str(name): name for name in known}
    if unknown := [name for name in wanted if name not in names]:
        raise Invalid(f"there is no {what} {unknown[0][:80]}; there are {', '.join(names)}", what)
    return [names[name] for name in dict.fromkeys(wanted or names)]


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"the folder {folder} cannot be made: {error.strerror}") from None


def write(file: Path, content: str | bytes) -> None:
    """Whole or not at all."""
    draft = file.with_name(f".{file.name}.part")
    make_folder(file.parent)
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(file)
    except OSError as error:
        raise Invalid(f"{file} cannot be written: {error.strerror}") from None
