"""What one extension offers. Its decorators only collect: nothing takes effect until the whole module has loaded."""

import asyncio
import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Literal, NamedTuple, TypeAlias, TypeVar

from pydantic import BaseModel

from perdure.extensions.views import Block, JobView, Rewrite, ToolCall
from perdure.models.base import Model
from perdure.schema.checks import Check, Finding
from perdure.settings import Settings
from perdure.tools.base import Context, Result, Tool, arguments_of, tool_from

if TYPE_CHECKING:
    from perdure.checks.scene import Scene

T = TypeVar("T")
Soon: TypeAlias = T | Awaitable[T]
Provider = Callable[[str, Settings], Model]
Event = Literal["on_job_start", "before_call", "after_cycle", "on_job_end", "on_unload"]

AnyF = TypeVar("AnyF", bound=Callable[..., Any])
ToolF = TypeVar("ToolF", bound=Callable[Concatenate[Context, ...], Soon[Result | str]])
CheckF = TypeVar("CheckF", bound="Callable[Concatenate[Scene, ...], Soon[Finding | bool]]")
SenseF = TypeVar("SenseF", bound="Callable[Concatenate[Scene, ...], Soon[str]]")
ProviderF = TypeVar("ProviderF", bound=Provider)
HookF = TypeVar("HookF", bound=Callable[[JobView], Soon[str | None]])
GateF = TypeVar("GateF", bound=Callable[[JobView, ToolCall], Soon[Block | Rewrite | None]])

SLOTS = ("tools", "checks", "senses", "providers", "regulators", "commands")
SECONDS = 600
HOOK_SECONDS = 30


class Probe(NamedTuple):
    """A kind of check, or of sense."""

    arguments: type[BaseModel]
    function: Callable[..., Awaitable[Any]]


class Hook(NamedTuple):
    name: str
    function: Callable[..., Awaitable[Any]]


@dataclass
class Extension:
    """Make one, named `extension`, at the top of the module. Each function may be plain or `async`."""

    tools: dict[str, Tool] = field(default_factory=dict)
    checks: dict[str, Probe] = field(default_factory=dict)
    senses: dict[str, Probe] = field(default_factory=dict)
    providers: dict[str, Provider] = field(default_factory=dict)
    regulators: dict[str, Callable[..., Any]] = field(default_factory=dict)
    commands: dict[str, Callable[..., Any]] = field(default_factory=dict)
    hooks: dict[Event, list[Hook]] = field(default_factory=dict)

    def tool(
        self,
        repeat: Literal["reads", "idempotent", "probed", "unsafe"],
        postcondition: Callable[[Any], Check | None] | None = None,
        *,
        runs_code: bool = False,
        seconds: float = SECONDS,
    ) -> Callable[[ToolF], ToolF]:
        """A tool of `def name(context, …)`. `repeat` says what running a call again after a crash would do."""
        if repeat not in ("reads", "idempotent", "probed", "unsafe"):
            raise ValueError('write @extension.tool("reads"), or "idempotent", "probed" or "unsafe"')
        if repeat == "probed" and not postcondition:
            raise ValueError("a probed tool needs a postcondition")

        def register(function: ToolF) -> ToolF:
            made = tool_from(_bounded(function, seconds, (Result, str)), repeat, postcondition, runs_code=runs_code)
            _put(self.tools, made.spec.name, made)
            return function

        return register

    def check(self, function: CheckF) -> CheckF:
        """A kind of check, of `def name(scene, …)`."""
        _put(
            self.checks, function.__name__, Probe(arguments_of(function), _bounded(function, SECONDS, (Finding, bool)))
        )
        return function

    def sense(self, function: SenseF) -> SenseF:
        """A kind of sense, of `def name(scene, …)`."""
        _put(self.senses, function.__name__, Probe(arguments_of(function), _bounded(function, SECONDS, (str,))))
        return function

    def provider(self, name: str) -> Callable[[ProviderF], ProviderF]:
        """Makes the model that `name:REST` means, from REST and the settings."""
        return lambda make: _put(self.providers, name, make)

    def regulator(self, name: str) -> Callable[[AnyF], AnyF]:
        """Makes a regulator for the control layer."""
        return lambda make: _put(self.regulators, name, make)

    def command(self, function: AnyF) -> AnyF:
        """`perdure NAME`, with its parameters read as Typer reads them."""
        return _put(self.commands, function.__name__.replace("_", "-"), function)

    def on_job_start(self, function: HookF) -> HookF:
        """Before a job's first model call. The model is told what it returns."""
        return self._hook("on_job_start", function, str)

    def before_call(self, function: GateF) -> GateF:
        """A gate. None allows the call; anything but that, a `Rewrite` or a `Block` is a fault, and blocks."""
        return self._hook("before_call", function, Block, Rewrite)

    def after_cycle(self, function: HookF) -> HookF:
        """Once a cycle's calls have their verdicts. The model is told what it returns."""
        return self._hook("after_cycle", function, str)

    def on_job_end(self, function: HookF) -> HookF:
        return self._hook("on_job_end", function, object)

    def on_unload(self, function: AnyF) -> AnyF:
        """When a reload has withdrawn this version, so that it can close what it opened."""
        return self._hook("on_unload", function, object)

    def _hook(self, event: Event, function: AnyF, *answers: type) -> AnyF:
        bounded = _bounded(function, HOOK_SECONDS, (*answers, type(None)))
        self.hooks.setdefault(event, []).append(Hook(function.__name__, bounded))
        return function


def _put(slot: dict[str, Any], name: str, value: T) -> T:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) or "__" in name:
        raise ValueError(f"the name {name!r} must be up to 64 ASCII letters, digits, hyphens and single underscores")
    if name in slot:
        raise ValueError(f"{name} is registered twice")
    slot[name] = value
    return value


def _bounded(function: Callable[..., Any], seconds: float, answers: tuple[type, ...]) -> Callable[..., Awaitable[Any]]:
    """Whatever the function does wrong, the caller meets as an ordinary exception."""

    @wraps(function)
    async def call(*arguments: Any, **named: Any) -> Any:
        try:
            async with asyncio.timeout(seconds) as limit:
                if inspect.iscoroutinefunction(function):
                    answer = await function(*arguments, **named)
                elif inspect.isawaitable(answer := await asyncio.to_thread(function, *arguments, **named)):
                    answer = await answer
        except SystemExit:
            raise RuntimeError(f"{function.__name__} tried to end the process") from None
        except TimeoutError:
            if limit.expired():
                raise TimeoutError(f"{function.__name__} took more than {seconds:g} s") from None
            raise
        if not isinstance(answer, answers):
            wanted = " or ".join(kind.__name__.removesuffix("Type") for kind in answers)
            raise TypeError(f"{function.__name__} returned a {type(answer).__name__}, and must return {wanted}")
        return answer

    return call
