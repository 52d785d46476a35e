"""What an agent is shown without asking, whenever it changes."""

from typing import Annotated, Literal

from pydantic import Field

from perdure.schema.base import JsonObject, Line, Name, Spec
from perdure.schema.checks import Url


class FileSense(Spec):
    kind: Literal["file"] = "file"
    path: Line
    every_seconds: float = Field(default=0, ge=0, le=10**9)
    """The least time between two readings."""


class CommandSense(Spec):
    """Runs in a scratch view of the workspace, so it changes nothing there."""

    kind: Literal["command"] = "command"
    command: Line
    every_seconds: float = Field(default=0, ge=0, le=10**9)


class UrlSense(Spec):
    """A GET, made from the job's network."""

    kind: Literal["url"] = "url"
    url: Url
    every_seconds: float = Field(default=30, ge=0, le=10**9)


class ExtensionSense(Spec):
    kind: Literal["extension"] = "extension"
    name: Name
    arguments: JsonObject = {}
    every_seconds: float = Field(default=0, ge=0, le=10**9)


Sense = Annotated[FileSense | CommandSense | UrlSense | ExtensionSense, Field(discriminator="kind")]
Senses = Annotated[list[Sense], Field(max_length=20)]
