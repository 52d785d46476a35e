"""What a tool is, and the decorator that makes one from a function."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, WithJsonSchema, create_model

from perdure.models.conversation import ToolSpec
from perdure.schema.checks import Check

if TYPE_CHECKING:
    from perdure.workspace import Workspace

RESULT_LIMIT = 50_000
"""Characters. The middle of a longer result is left out, and kept in a file that `read` can open."""

AS_TEXT = WithJsonSchema({"type": "string"})
"""Keeps a string's constraints out of the prompt, where they would cost tokens on every call."""

Repeat = Literal["reads", "idempotent", "claimed", "probed", "unsafe"]
"""What running a call again after a crash would do.

reads       nothing: it changes nothing
idempotent  nothing, given the same `Context.key`
claimed     nothing: the sandbox runs each key once, and answers a second request with the first one's result
probed      repeat the effect, so it is run again only if its `postcondition` does not hold
unsafe      repeat the effect, so its verdict is `unknown` unless its `postcondition` is found to hold
"""


@dataclass(frozen=True, slots=True)
class Context:
    """What a call may use."""

    key: str
    """Unique to the call, and the same on every attempt at it."""
    workspace: "Workspace"
    since: datetime
    """When the call's turn came; the same on every attempt at it."""
    interrupted: bool = False
    """A person's message waits, so a wait should end now."""
    secrets: Mapping[str, str] = field(default_factory=dict)
    mask: Callable[[str], str] = str
    """Hides secrets. Apply it before cutting a text, which could split one."""


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    ok: bool = True
    """What the tool says of itself. The verdict rests on `promise`."""
    images: tuple[tuple[str, bytes], ...] = ()
    """Media types and bytes."""
    promise: Check | None = None
    """What now holds of the world, if the tool told the truth."""
    unknown: bool = False
    """The call began, and how it ended cannot be learned."""


class NotYet(Exception):
    """The call has no result yet. The job sleeps, and the call is made again at `until` or when `command` ends."""

    def __init__(self, until: datetime | None, command: str | None = None) -> None:
        self.until = until
        self.command = command


class AsGiven(BaseModel, extra="allow"):
    """The arguments of a tool that has only a JSON Schema, which is what they are checked against."""


def fields_of(arguments: BaseModel) -> dict[str, Any]:
    return dict(iter(arguments))  # Given the model itself, `dict` would take an argument named `keys` for a method.


DECLARED: set[str] = set()
"""The name of every tool made by `tool`, whether or not a given job has it."""


@dataclass(frozen=True, slots=True)
class Tool:
    spec: ToolSpec
    repeat: Repeat
    arguments: type[BaseModel]
    function: Callable[..., Awaitable[Result | str]]
    postcondition: Callable[[Any], Check | None] | None = None
    """From the parsed arguments, what a successful call makes true."""
    inward: bool = False
    """It touches nothing but the job or the agent itself."""
    runs_code: bool = False
    """It can do whatever a command can, so the rules for `bash` bind it too."""
    prepare: Callable[[], Awaitable[None]] | None = None
    """Slow work with no effect, such as connecting. Done before the intent is written, it cannot cause `unknown`."""

    @property
    def has_effects(self) -> bool:
        return self.repeat != "reads" and not self.inward

    async def run(self, context: Context, arguments: BaseModel) -> Result:
        result = await self.function(context, **fields_of(arguments))
        return Result(result) if isinstance(result, str) else result


def tool(
    repeat: Repeat,
    postcondition: Callable[[Any], Check | None] | None = None,
    *,
    inward: bool = False,
    runs_code: bool = False,
) -> Callable[[Callable[..., Awaitable[Result | str]]], Tool]:
    """Make a tool of `async def name(context, …)`: its docstring describes it, and its signature is its schema."""

    def make(function: Callable[..., Awaitable[Result | str]]) -> Tool:
        DECLARED.add(function.__name__)
        return tool_from(function, repeat, postcondition, inward=inward, runs_code=runs_code)

    return make


def tool_from(
    function: Callable[..., Awaitable[Result | str]],
    repeat: Repeat,
    postcondition: Callable[[Any], Check | None] | None,
    *,
    inward: bool = False,
    runs_code: bool = False,
) -> Tool:
    arguments = arguments_of(function)
    schema = _standard(arguments.model_json_schema())
    spec = ToolSpec(name=function.__name__, description=inspect.getdoc(function) or "", input_schema=schema)
    return Tool(spec, repeat, arguments, function, postcondition, inward, runs_code)


def arguments_of(function: Callable[..., Any]) -> type[BaseModel]:
    """A model of all its parameters but the first."""
    hints = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or any(p.name not in hints for p in parameters[1:]):
        raise TypeError(f"{function.__name__} must take its context first, and annotate each parameter after it")
    fields: dict[str, Any] = {
        p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters[1:]
    }
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    return create_model(function.__name__, __config__=config, **fields)


def _standard(schema: Any) -> Any:
    """Drop pydantic's titles, which cost tokens, and `discriminator`, which providers refuse."""
    if isinstance(schema, list):
        return [_standard(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _standard(value)
        for key, value in schema.items()
        if not (key == "title" and isinstance(value, str)) and key != "discriminator"
    }
