"""The adapter file: an app, who uses it, on what screens, for what, and against which barriers."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from perdure.documents import read_document
from perdure.errors import Invalid
from perdure.lab import files
from perdure.schema.base import Clean, Line, Name, Spec
from perdure.schema.checks import Pointer, Url

SHIPPED = Path(__file__).with_name("apps")

Barrier = Literal["none", "lie", "lie-once", "fail", "fail-once", "slow", "dodge", "banner", "drop"]
BARRIERS: tuple[Barrier, ...] = get_args(Barrier)


def _is_path(path: str) -> str:
    if not path.startswith("/"):
        raise ValueError("give a path on the app's own origin, such as /notes")
    return path


def _is_origin(url: str) -> str:
    parts = urlsplit(url)
    # The host goes into the browser's list of what it may reach, where `*`, `;` and a leading dot would widen it.
    plain = all(c.isascii() and (c.isalnum() or c in ".-_:[]") for c in parts.netloc) and parts.netloc[0] != "."
    if not plain or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("give the app's origin alone, such as http://localhost:3000")
    return f"{parts.scheme}://{parts.netloc.lower()}"


AppPath = Annotated[Line, AfterValidator(_is_path)]
Origin = Annotated[Url, AfterValidator(_is_origin)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,127}$")]
AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class Step(Spec):
    """Controls go by their names, as a persona reads them."""

    press: Line | None = None
    fill: Line | None = None
    text: Annotated[str, StringConstraints(max_length=4096), Clean] | None = None
    env: Variable | None = None
    """In a sign-in, the variable that holds the text."""

    @property
    def control(self) -> str:
        return self.press or self.fill or ""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        texts = (self.text is not None) + (self.env is not None)
        if bool(self.press) == bool(self.fill) or texts != bool(self.fill):
            raise ValueError("write {press: NAME}, {fill: NAME, text: TEXT} or {fill: NAME, env: VARIABLE}")
        return self


class SignIn(Spec):
    page: AppPath = "/"
    steps: list[Step] = Field(min_length=1, max_length=50)
    shows: Line
    """Words that the page has once it has worked."""


class DataCheck(Spec):
    """An `http` check, with a path for its URL."""

    path: AppPath
    status: int = Field(default=200, ge=100, le=599)
    json_at: Annotated[dict[Pointer, Any], Clean] = Field(default={}, alias="json", max_length=100)


class Task(Spec):
    goal: Line
    page: AppPath = "/"
    check: DataCheck
    success: Line
    """The words in which the app says that it has saved."""
    steps: list[Step] = Field(default=[], max_length=50)
    """The way, for the keyless seat. A model is not shown it."""
    shows: Line | None = None
    """Words that the first page has once the task is done. The careful temper looks for them."""
    hides: Line | None = None
    """Words that it then no longer has."""

    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        if any(step.env for step in self.steps):
            raise ValueError("only a sign-in may use `env`: what a persona types goes into the report")
        return self


class Persona(Spec):
    about: Line | None = None
    """Who a model is told that it is."""
    temper: Annotated[Literal["trusting", "careful"], AnyCase] = "careful"
    model: Line | None = None
    """Unset, the keyless seat."""


class Viewport(Spec):
    width: int = Field(ge=200, le=4000)
    height: int = Field(ge=200, le=4000)


class Saves(Spec):
    """The requests that barriers act on: all but GET, HEAD and OPTIONS, to a path that matches."""

    path: Line = "*"
    status: int = Field(default=200, ge=200, le=299)
    body: Annotated[Any, Clean] = {}
    """With `status`, the JSON that a lie answers."""


class Adapter(Spec):
    name: Name
    url: Origin | None = None
    """Unset, the bundled notes app."""
    reset: AppPath
    """A POST here puts the app's data back, before each run."""
    token_env: Variable | None = None
    """The variable that holds a bearer token for the reset and the checks."""
    sign_in: SignIn | None = None
    saves: Saves = Saves()
    personas: dict[Name, Persona] = Field(min_length=1, max_length=100)
    viewports: dict[Name, Viewport] = Field(
        default={"desktop": Viewport(width=1280, height=800)}, min_length=1, max_length=100
    )
    tasks: dict[Name, Task] = Field(min_length=1, max_length=100)
    barriers: list[Annotated[Barrier, AnyCase]] = Field(default=list(BARRIERS), min_length=1, max_length=100)
    cycles: int = Field(default=40, ge=1, le=1000)
    usd: float = Field(default=1, gt=0, le=1000)
    """With `cycles`, the budget of each run."""


def load(name: str, url: str | None = None) -> Adapter:
    file = files.locate(name, SHIPPED)
    fields = files.named(file) | read_document(file) | ({"url": url} if url else {})
    adapter = files.from_file(Adapter, file, fields)
    if not adapter.url and file.parent != SHIPPED:
        raise Invalid(f"{file}: give the app's `url`, there or with --url")
    for variable in filter(
        None, [adapter.token_env, *(s.env for s in (adapter.sign_in.steps if adapter.sign_in else ()))]
    ):
        if not os.environ.get(variable):
            raise Invalid(f"{file} needs the variable {variable}, which is not set")
    return adapter
