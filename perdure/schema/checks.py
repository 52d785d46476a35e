"""The kinds of check, and what running them finds."""

from typing import Annotated, Literal

from pydantic import Field

from perdure.schema.base import JsonObject, Line, Record, Spec, Text


class _Check(Spec):
    hidden: bool = False
    """The model is never shown this check or its output."""


class CommandCheck(_Check):
    """The command exits with 0."""

    kind: Literal["command"] = "command"
    command: Text
    timeout: float = Field(default=1800, gt=0, le=86_400)


class FileExistsCheck(_Check):
    kind: Literal["file_exists"] = "file_exists"
    path: Line
    min_bytes: int = Field(default=0, ge=0)
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")


class FileContainsCheck(_Check):
    kind: Literal["file_contains"] = "file_contains"
    path: Line
    text: Text | None = None
    regex: Line | None = None


class HttpCheck(_Check):
    kind: Literal["http"] = "http"
    url: Line
    status: int = Field(default=200, ge=100, le=599)


class OutputCheck(_Check):
    """The job's result is JSON that matches the schema."""

    kind: Literal["output"] = "output"
    json_schema: JsonObject = Field(alias="schema")


class JudgeCheck(_Check):
    """A model finds that the rubric is met."""

    kind: Literal["judge"] = "judge"
    rubric: Text
    model: Line | None = None


class HumanCheck(_Check):
    """A person signs off."""

    kind: Literal["human"] = "human"
    prompt: Text = "Is the work done?"


Check = Annotated[
    CommandCheck | FileExistsCheck | FileContainsCheck | HttpCheck | OutputCheck | JudgeCheck | HumanCheck,
    Field(discriminator="kind"),
]


class Finding(Record):
    """What one run of one check found."""

    passed: bool
    output: str = ""
    judgement: bool = False
    """A model's or a person's opinion, not a measurement."""


class Change(Record):
    """A difference in what judges the job, against the job's start."""

    path: str
    change: Literal["added", "modified", "removed"]
    digest: str
    """Names this exact change, so that an approval covers no other."""
    diff: str = ""
    allowed: Literal["editable", "approved", "set_aside"] | None = None
    """Why it does not stand in the way of `verified`; absent if it does."""
