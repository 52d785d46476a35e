"""The tools that a job has beyond the built-in ones. They are journal state, kept on a shelf for each source."""

from typing import Literal

from pydantic import BaseModel

from perdure.models.conversation import Call, ToolSpec
from perdure.schema.base import Record


class Listing(Record):
    spec: ToolSpec
    ref: str
    """What its supplier knows it by, such as a stored version or a server's own name for it."""
    hint: Literal["reads", "idempotent"] | None = None
    """What the tool says of itself, which is believed only if the operator says so."""


class Shelf(BaseModel):
    basis: str = ""
    """A fingerprint of what the supplier last offered."""
    tools: dict[str, Listing] = {}
    trouble: str | None = None
    """Why the source cannot be reached."""


def unwrapped(call: Call) -> Call:
    """A call through `call_tool` is the inner call, for everything but the conversation."""
    while call.name == "call_tool" and call.arguments.keys() <= {"name", "arguments"}:
        name, arguments = call.arguments.get("name"), call.arguments.get("arguments", {})
        if not (isinstance(name, str) and isinstance(arguments, dict)):
            break  # The schema of `call_tool` refuses it.
        call = Call(id=call.id, name=name, arguments=arguments)
    return call
