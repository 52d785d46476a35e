"""Where models are served, and the coding programs that an agent may hand work to."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, SecretStr, StringConstraints, model_validator

from perdure.schema.base import Line, Name, Spec

Api = Literal["openai", "responses", "anthropic", "bedrock", "vertex"]
EndpointName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
Fallbacks = Annotated[list[Line], Field(max_length=10)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]


class EndpointSpec(Spec):
    """A server of models. One named `lab` serves the models written `lab:NAME`."""

    api: Api = "openai"
    """`openai` is Chat Completions, and `responses` OpenAI's Responses API."""
    url: str | None = Field(default=None, pattern=r"^https?://")
    key: SecretStr | None = None
    window: int | None = Field(default=None, ge=2000)
    """Tokens, where the server does not say."""
    max_output_tokens: int | None = Field(default=None, ge=1)
    images: bool | None = None
    """Whether its models see. Unset, each one's name decides."""
    region: Name | None = None
    project: Line | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not self.url and self.api not in ("bedrock", "vertex"):
            raise ValueError("an endpoint needs a url")
        return self


def _named_for_their_api(tables: Any) -> Any:
    """`[endpoints.vertex]` need not say so twice."""
    if not isinstance(tables, dict):
        return tables
    return {
        name: {"api": name} | table if name in get_args(Api) and isinstance(table, dict) else table
        for name, table in tables.items()
    }


Endpoints = Annotated[dict[EndpointName, EndpointSpec], BeforeValidator(_named_for_their_api)]


class ModelChange(Spec):
    model: Line


class Delegate(Spec):
    """A program that takes a task in words, such as a coding agent's command line."""

    command: list[Line] = Field(min_length=1, max_length=100)
    """The program and its arguments. The task takes the place of an argument `{task}`, or else is its input."""
    description: Line | None = None
    """What the model is told of it."""
    secrets: list[Variable] = Field(default=[], max_length=20)
    """In its environment, and not in that of the job's other commands."""
    env: dict[Variable, Line] = Field(default={}, max_length=50)
    timeout: float = Field(default=3600, gt=0, le=7 * 86_400)
    """Seconds, after which it is killed."""
    usd: float = Field(default=1, ge=0, le=10**6)
    """What each task is charged to the job's budget, unless the program reports more."""

    @model_validator(mode="after")
    def _task_stands_alone(self) -> Self:
        if "{task}" in self.command[0] or any("{task}" in word and word != "{task}" for word in self.command):
            raise ValueError("{task} must be a whole argument: inside another, a shell might run it")
        return self


Delegates = Annotated[dict[Name, Delegate], Field(max_length=20)]
