"""A folder as a value, to compare."""

import os
import stat


def contents(root):
    found = {}
    for parent, folders, files in os.walk(os.fsencode(root)):
        for path in (os.path.join(parent, name) for name in folders + files):  # noqa: PTH118
            mode = os.lstat(path).st_mode
            data = os.readlink(path) if stat.S_ISLNK(mode) else None  # noqa: PTH115
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:  # noqa: PTH123
                    data = file.read()
            found[os.fsdecode(os.path.relpath(path, os.fsencode(root)))] = (mode, data)
    return found
