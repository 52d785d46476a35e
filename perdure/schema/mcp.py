"""An agent's MCP servers."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from perdure.schema.base import Clean, Folder, Line, Record, Spec
from perdure.schema.checks import Check

REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]{0,63})\}")
"""Stands for the secret of that name, or for the job's workspace."""
WORKSPACE = "workspace"

McpRepeat = Literal["reads", "idempotent", "unsafe"]
_Value = Annotated[str, StringConstraints(max_length=65_536), Clean]
_Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,127}$")]
_Header = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,128}$")]


class McpTool(Spec):
    """What the operator knows of a tool."""

    repeat: McpRepeat | None = None
    """`reads` and `idempotent` calls are made again after a crash. Unset, a call is never repeated."""
    postcondition: Check | None = None
    """What a successful call makes true. `{{name}}` stands for the argument of that name."""
    timeout: float | None = Field(default=None, gt=0, le=86_400)


class McpServer(Spec):
    """A program to start, or a URL to reach by Streamable HTTP."""

    command: Line | None = None
    args: list[_Value] = Field(default=[], max_length=200)
    env: dict[_Variable, _Value] = Field(default={}, max_length=100)
    cwd: Folder | None = None
    """Unset, a folder of the server's own."""
    url: Line | None = None
    headers: dict[_Header, _Value] = Field(default={}, max_length=50)
    timeout: float = Field(default=60, gt=0, le=86_400)
    """Seconds for one call."""
    start_timeout: float = Field(default=30, gt=0, le=600)
    """Seconds to connect and list the tools."""
    trust_hints: bool = False
    """Believe the server when it calls a tool read-only or idempotent."""
    tools: dict[Line, McpTool] = Field(default={}, max_length=500)
    """By the server's name for the tool, or by a glob."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give exactly one of command and url")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("args, env and cwd are for a command, not a url")
        if self.command and self.headers:
            raise ValueError("headers are for a url, not a command")
        if self.url and not re.match(r"(?i)https?://[^\s/]\S*$|\$\{\w+\}\S*$", self.url):
            raise ValueError("the url must begin with http:// or https://, and hold no space")
        return self

    def references(self) -> Iterator[str]:
        for text in (self.url or "", *self.args, *self.env.values(), *self.headers.values()):
            yield from REFERENCE.findall(text)

    def rewritten(self, change: Callable[[str, str, str], str]) -> Self:
        """With `change(field, key, text)` applied wherever a secret may stand. An argument's key is the one before."""
        update: dict[str, Any] = {
            "url": self.url and change("url", "", self.url),
            "args": [change("args", flag, text) for flag, text in zip(["", *self.args], self.args, strict=False)],
            "env": {key: change("env", key, text) for key, text in self.env.items()},
            "headers": {key: change("headers", key, text) for key, text in self.headers.items()},
        }
        return self.model_copy(update=update)


def prefix_of(server: str) -> str:
    """How the names of its tools begin."""
    return f"{server.replace('.', '_')}__"


def _told_apart(servers: dict[str, McpServer]) -> dict[str, McpServer]:
    for name in servers:
        if not re.fullmatch(r"[A-Za-z0-9-]+([_.][A-Za-z0-9-]+)*", name) or len(name) > 32:
            raise ValueError("a server's name is up to 32 letters, digits and hyphens, with single _ or . between them")
    if len({prefix_of(name).lower() for name in servers}) < len(servers):
        raise ValueError("two servers' names differ only in case or punctuation")
    return servers


McpServers = Annotated[dict[str, McpServer], Field(max_length=50), AfterValidator(_told_apart)]


class ServerTool(Record):
    name: str
    description: str
    repeat: McpRepeat


class ServerReport(Record):
    name: str
    tools: list[ServerTool] = []
    trouble: str | None = None
    """Why it could not be reached."""
    warnings: list[str] = []
