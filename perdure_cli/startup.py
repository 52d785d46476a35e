"""What makes a command start quickly. Most of a short one's time goes on imports."""

import gc
import sys


def hurry() -> None:
    gc.set_threshold(200_000)  # Imports make many objects and little garbage, so collecting among them is wasted.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # httpx's own command, which it can do without.


def settle() -> None:
    """For a process that will serve for long, once it has its imports."""
    gc.set_threshold(20_000)  # At the usual 700, what each job holds across one wait would be walked over and over.
