"""Open paths as a command would see them, from outside the sandbox, and never leave what it may see.

The kernel follows no link here. Each name is opened relative to its open parent, so a command that swaps a folder
for a link in mid-walk gains nothing.
"""

import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import Refused
from .descriptors import ENTER, READ, link_target
from .layout import Area, Layout


class Missing(Refused):
    pass


def open_within(layout: Layout, path: str) -> int:
    """A descriptor of a regular file or a folder."""
    with located(layout, path) as (folder, name):
        descriptor = os.open(name, READ, dir_fd=folder)
    mode = os.fstat(descriptor).st_mode
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        os.close(descriptor)
        raise Refused(f"{path} is a pipe or a device, not a regular file.")
    return descriptor


@contextmanager
def located(layout: Layout, path: str, *, writing: bool = False, creating: bool = False) -> Iterator[tuple[int, str]]:
    """The open folder that holds `path`, and its name there. `creating` makes the folders on the way."""
    if "\x00" in path or len(path) > 4096:
        raise Refused("A path has no NUL, and at most 4,096 characters.")
    area, target = _area(layout, path)
    folder = -1
    try:
        for _ in range(40):
            if not f"{target}/".startswith(f"{area.inside}/"):
                raise Refused(f"{path} leads outside {area.inside}, to {target}.")
            names = target[len(area.inside) + 1 :].split("/")
            if writing:
                _refuse_read_only(layout, area, names, path)
            folder = _swap(folder, os.open(area.host, os.O_PATH | os.O_DIRECTORY))
            for depth, name in enumerate(names):
                if link := link_target(name, folder):
                    target = posixpath.normpath(posixpath.join(area.inside, *names[:depth], link, *names[depth + 1 :]))
                    break
                if depth == len(names) - 1:
                    yield folder, name or "."
                    return
                if creating:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=folder)
                folder = _swap(folder, os.open(name, ENTER, dir_fd=folder))
        raise Refused(f"{path} is a loop of links.")
    except FileNotFoundError:
        raise Missing(f"{path} does not exist.") from None
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}.") from None
    finally:
        _swap(folder, -1)


def _area(layout: Layout, path: str) -> tuple[Area, str]:
    """The area in which a path starts, and which it may not leave, with the path made absolute."""
    if path == "~" or path.startswith("~/"):
        return layout.home, posixpath.normpath(layout.home.inside + path[1:])
    if not path.startswith("/"):
        return layout.root, posixpath.normpath(f"{layout.root.inside}/{path}")
    target = posixpath.normpath(path)
    for area in (layout.root, layout.output, layout.home, layout.tmp):
        if f"{target}/".startswith(f"{area.inside}/"):
            return area, target
    raise Refused(
        f"{path} is outside the workspace, {layout.root.inside}, and the job's own {layout.tmp.inside} and ~."
    )


def _refuse_read_only(layout: Layout, area: Area, names: list[str], path: str) -> None:
    if area is layout.output:
        raise Refused(f"{path} is read-only: it is a call's stored output.")
    if area is layout.root and not {".git", ".perdure"}.isdisjoint(name.lower() for name in names):
        raise Refused(f"{path} is read-only: what is in .git and .perdure can later run outside the sandbox.")


def _swap(old: int, new: int) -> int:
    if old >= 0:
        os.close(old)
    return new
