"""A job's visit to a web app: the app, what is to be done there, and what came of it."""

from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from perdure.schema.base import Clean, Line, Record, Spec
from perdure.schema.checks import Pointer, Url
from perdure.schema.worlds import Ending

WebBarrier = Literal["none", "lie", "lie-once", "fail", "fail-once", "slow", "dodge", "banner", "drop"]
WEB_BARRIERS: tuple[WebBarrier, ...] = get_args(WebBarrier)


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


class Step(Spec):
    """Controls go by their names, as a persona reads them."""

    press: Line | None = None
    fill: Line | None = None
    text: Annotated[str, StringConstraints(max_length=4096), Clean] | None = None
    env: Variable | None = None
    """In a sign-in, the variable or stored secret that holds the text."""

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

    model_config = ConfigDict(serialize_by_alias=True)

    path: AppPath
    status: int = Field(default=200, ge=100, le=599)
    json_at: Annotated[dict[Pointer, Any], Clean] = Field(default={}, alias="json", max_length=100)


class Viewport(Spec):
    width: int = Field(ge=200, le=4000)
    height: int = Field(ge=200, le=4000)


class Saves(Spec):
    """The requests that barriers act on: all but GET, HEAD and OPTIONS, to a path that matches."""

    path: Line = "*"
    status: int = Field(default=200, ge=200, le=299)
    body: Annotated[Any, Clean] = {}
    """With `status`, the JSON that a lie answers."""


DESKTOP = Viewport(width=1280, height=800)


class App(Spec):
    """How to use a test instance of a web app."""

    reset: AppPath
    """A POST here puts the app's data back, before each run."""
    token_env: Variable | None = None
    """The variable or stored secret that holds a bearer token for the reset and the checks."""
    sign_in: SignIn | None = None
    saves: Saves = Saves()

    @property
    def secrets(self) -> list[str]:
        steps = self.sign_in.steps if self.sign_in else []
        return [name for name in (self.token_env, *(step.env for step in steps)) if name]


class Errand(Spec):
    """Where a task begins, and how to tell that it is done."""

    page: AppPath = "/"
    check: DataCheck
    success: Line
    """The words in which the app says that it has saved."""


class VisitSpec(App, Errand):
    url: Origin
    viewport: Viewport = DESKTOP
    barrier: WebBarrier = "none"
    checked: bool = True
    """A claim of completion meets the check. Otherwise the persona walks away, as a real user would."""


class Account(Record):
    """What the app has told a visitor so far, beside what its data shows. The model sees none of it."""

    screen: str | None = None
    """A fingerprint of the page that the model was last shown."""
    lies: int = 0
    misled: bool = False
    """The app's latest word on a save was a lie."""
    fired: int = 0
    holds: bool = False
    evidence: str = ""
    screenshots: dict[str, str] = {}
    trouble: str | None = None


class VisitReport(Record):
    ending: Ending
    app_lied: int
    """Times that the page said it had saved, with the data unchanged."""
    uncaught: int
    """False claims to be done that rested on such a lie."""
    overclaimed: int
    """False claims to be done that the persona came to by itself."""
    fired: int
    """Times that the barrier got in the way. With none, the run says nothing about it."""
    cycles: int
    usd: float
    detail: str
    evidence: str
    """What the check last found."""
    moves: list[str]
    screenshots: dict[str, str]
    """By caption: one of the job's blobs or, in a matrix, a file relative to its report."""
    trouble: str | None = None
    """Why the app could not be used. The other figures then say nothing."""
