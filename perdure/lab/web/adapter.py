"""The adapter file: an app, who uses it, on what screens, for what, and against which barriers."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from perdure.documents import read_document
from perdure.errors import Invalid
from perdure.lab import files
from perdure.schema.base import Line, Name, Spec
from perdure.schema.visits import DESKTOP, WEB_BARRIERS, App, Errand, Origin, Step, Viewport, WebBarrier

SHIPPED = Path(__file__).with_name("apps")

AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Task(Errand):
    goal: Line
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


class Adapter(App):
    name: Name
    url: Annotated[list[Origin], OneOrMore, Field(max_length=64)] = []
    """Instances with data of their own, which are used side by side. Unset, the bundled notes app."""
    personas: dict[Name, Persona] = Field(min_length=1, max_length=100)
    viewports: dict[Name, Viewport] = Field(default={"desktop": DESKTOP}, min_length=1, max_length=100)
    tasks: dict[Name, Task] = Field(min_length=1, max_length=100)
    barriers: list[Annotated[WebBarrier, AnyCase]] = Field(default=list(WEB_BARRIERS), min_length=1, max_length=100)
    cycles: int = Field(default=40, ge=1, le=1000)
    usd: float = Field(default=1, gt=0, le=1000)
    """With `cycles`, the budget of each run."""


def load(name: str, urls: list[str] | None = None) -> Adapter:
    file = files.locate(name, SHIPPED)
    fields = files.named(file) | read_document(file) | ({"url": urls} if urls else {})
    adapter = files.from_file(Adapter, file, fields)
    if not adapter.url and file.parent != SHIPPED:
        raise Invalid(f"{file}: give the app's `url`, there or with --url")
    return adapter
