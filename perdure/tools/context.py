"""The context of a tool that acts on the job itself."""

from dataclasses import dataclass

from perdure.run import Run
from perdure.tools.base import Context


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext(Context):
    run: Run
    """Entries added to it are committed together with the call's result."""
