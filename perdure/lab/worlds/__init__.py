"""The worlds that ship, and reading one that a person wrote."""

import runpy
from functools import cache
from pathlib import Path

from perdure.documents import PARSERS, read_document
from perdure.errors import Invalid
from perdure.lab.files import from_file, named
from perdure.schema.worlds import Action, Barrier, World

__all__ = ["SHIPPED", "Action", "Barrier", "World", "find", "shipped"]

SHIPPED = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}


@cache
def shipped(name: str) -> World:
    if name.lower() not in SHIPPED:
        raise ValueError(f"there is no world {name[:80]}; those that ship are {', '.join(SHIPPED)}")
    return _read(SHIPPED[name.lower()])


def find(name: str, folder: Path = Path()) -> World:
    """A shipped world, or a file's. A Python file is run, so this is for the person's own side of the API."""
    if Path(name).suffix.lower() in (*PARSERS, ".py"):
        return _read(folder / Path(name).expanduser())
    try:
        return shipped(name)
    except ValueError as error:
        raise Invalid(f"{error}. Yours is a .yaml or .py file: see `perdure new world`", "world") from None


def _read(file: Path) -> World:
    if file.suffix.lower() != ".py":
        return from_file(World, file, named(file) | read_document(file))
    try:
        world = runpy.run_path(str(file)).get("world")
    except Exception as error:
        raise Invalid(f"{file} cannot be run: {type(error).__name__}: {error}") from None
    if not isinstance(world, World):
        raise Invalid(f"{file} must set `world` to a perdure.lab.worlds.World")
    return world
