"""What a browser posts, turned into the specs that the API takes."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from perdure.errors import Invalid, NotFound
from perdure.schema.base import Name, Spec, validated
from perdure.text import clean


class _Named(Spec):
    name: Name


class Form:
    def __init__(self, data: FormData) -> None:
        self._data = data

    def all(self, name: str) -> list[str]:
        return [value.replace("\r\n", "\n") for value in self._data.getlist(name) if isinstance(value, str)]

    def text(self, name: str) -> str | None:
        """None if it was left blank."""
        return next((value for value in self.all(name) if value.strip()), None)

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in (self.text(name) or "").split("\n") if line.strip()]

    def words(self, name: str) -> list[str]:
        return (self.text(name) or "").replace(",", " ").split()

    def given(self, *names: str) -> dict[str, Any]:
        """Those that were filled in, so that the rest keep their defaults."""
        return {name: value.strip() for name in names if (value := self.text(name))}

    @property
    def key(self) -> str | None:
        """Made with the form, so that sending it twice starts one job."""
        return clean(self.text("key") or "")[:255] or None

    def uploads(self, name: str) -> list[UploadFile]:
        return [file for file in self._data.getlist(name) if isinstance(file, UploadFile) and file.filename]

    async def new_name(self, find: Callable[[str], Awaitable[object]]) -> str:
        """The API's PUT would replace what has the name, which a form for something new must not."""
        name = validated(_Named, self.given("name")).name
        with suppress(NotFound):
            await find(name)
            raise Invalid(f"{name} is taken; choose another", "name")
        return name

    def job(self) -> dict[str, Any]:
        """The fields that a job, a schedule and a team share."""
        checks: list[dict[str, str]] = [{"kind": "command", "command": line} for line in self.lines("commands")]
        checks += [{"kind": "file_exists", "path": line} for line in self.lines("paths")]
        checks += [{"kind": "judge", "rubric": rubric} for rubric in self.given("rubric").values()]
        checks += [{"kind": "human"} for _ in self.given("sign_off")]
        return self.given("agent", "model", "workspace", "network") | {
            "goal": self.text("goal") or "",
            "checks": checks,
            "budget": self.given("usd", "cycles"),
            "require_approval": self.words("require_approval"),
        }


async def _read(request: Request) -> Form:
    return Form(await request.form())


Fields = Annotated[Form, Depends(_read)]
