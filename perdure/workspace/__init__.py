"""A job's folder, and the sandbox in which its commands run."""

from perdure.workspace.exposure import refuse_exposure
from perdure.workspace.mounts import sandbox_fault
from perdure.workspace.runner.addresses import is_public
from perdure.workspace.workspace import Fetched, Ran, View, Workspace

__all__ = ["Fetched", "Ran", "View", "Workspace", "is_public", "refuse_exposure", "sandbox_fault"]
