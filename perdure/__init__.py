"""Durable agents that work until the checks pass."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.errors import PerdureError
    from perdure.schema.jobs import Budget, Job, JobSpec

__all__ = ["Budget", "Client", "Job", "JobSpec", "PerdureError"]

_HOMES = {"Client": "perdure.client", "PerdureError": "perdure.errors"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `perdure --help` waits for none of them."""
    if name not in __all__:
        raise AttributeError(f"module 'perdure' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "perdure.schema.jobs")), name)
