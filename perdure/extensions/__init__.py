"""All that an extension imports. See docs/extensions.md."""

from perdure.checks.scene import Scene
from perdure.errors import ToolError
from perdure.extensions.extension import Extension
from perdure.extensions.functions import model_function
from perdure.extensions.views import Block, JobView, Rewrite, ToolCall
from perdure.models.base import Model, ModelError, Reply, Request
from perdure.models.typed import Unanswered
from perdure.schema.checks import Finding
from perdure.tools.base import Context, Result

__all__ = [
    "Block",
    "Context",
    "Extension",
    "Finding",
    "JobView",
    "Model",
    "ModelError",
    "Reply",
    "Request",
    "Result",
    "Rewrite",
    "Scene",
    "ToolCall",
    "ToolError",
    "Unanswered",
    "model_function",
]
