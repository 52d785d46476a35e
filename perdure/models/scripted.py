"""A model that reads its replies from a file, for demonstrations and tests."""

import asyncio
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, ValidationError, model_validator

from perdure.documents import PARSERS
from perdure.models.arguments import checked_arguments
from perdure.models.base import ModelError, Reply, Request
from perdure.models.conversation import Call, Prose, Said
from perdure.schema.base import Clean, Name, Spec
from perdure.schema.usage import Usage
from perdure.settings import Settings

MAX_BYTES = 10_000_000
WINDOW = 100_000_000
"""Never reached: a compaction would lose the script's place."""


class ScriptedCall(Spec):
    name: Name
    arguments: dict[str, Any] = Field(default={})


class ScriptedReply(Spec):
    text: Annotated[str, Clean] = ""
    calls: list[ScriptedCall] = Field(default=[], max_length=1000)
    pause: float = Field(default=0, ge=0, le=3600)
    """Seconds before the reply."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text.strip() or self.calls):
            raise ValueError("a reply needs text or calls")
        return self


class Scripted:
    """Keeps no state: the count of its own turns picks the reply, so any worker can carry on."""

    def __init__(self, file: str, settings: Settings) -> None:
        self._file = Path(file).expanduser().absolute()
        self._window = settings.context_window or WINDOW

    async def window(self) -> int:
        return self._window

    async def reply(self, request: Request) -> Reply:
        number = len(request.turns) // 2 + 1  # Turns alternate, starting with the user's.
        try:
            scripted = await asyncio.to_thread(self._pick, number)
            calls = [
                Call(id=f"call_{number}_{index}", name=call.name, arguments=checked_arguments(call.arguments))
                for index, call in enumerate(scripted.calls)
            ]
        except ValueError as error:
            raise ModelError("rejected", f"The script {self._file} gives no reply {number}: {error}.") from None
        await asyncio.sleep(scripted.pause)
        prose: list[Said] = [Prose(text=scripted.text)] if scripted.text.strip() else []
        return Reply([*prose, *calls], "calls" if calls else "done", Usage())

    def _pick(self, number: int) -> ScriptedReply:
        try:
            if self._file.suffix.lower() not in PARSERS or not self._file.is_file():
                raise ValueError("there is no such .json, .yaml or .toml file")
            status = self._file.stat()
            if status.st_size > MAX_BYTES:
                raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
            replies = _load(self._file, (status.st_mtime_ns, status.st_size))
        except OSError as error:
            raise ValueError(error.strerror) from None
        if number > len(replies):
            raise ValueError(f"it ends after {len(replies)}; add more and resume")
        return replies[number - 1]


@lru_cache(maxsize=32)
def _load(file: Path, version: tuple[int, int]) -> list[ScriptedReply]:
    """No error quotes the file: whoever named it may not be allowed to read it."""
    try:
        data = PARSERS[file.suffix.lower()](file.read_text("utf-8-sig"))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"it is not valid UTF-8 {file.suffix[1:].upper()}{_line(error)}") from None
    replies = data.get("replies") if isinstance(data, dict) else data
    if not isinstance(replies, list):
        raise ValueError("it must be a list of replies, alone or under the key `replies`")
    return [_reply(number, reply) for number, reply in enumerate(replies, 1)]


def _line(error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else getattr(error, "lineno", None)
    return f" (line {line})" if line else ""


def _reply(number: int, data: Any) -> ScriptedReply:
    try:
        return ScriptedReply.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        known = ScriptedReply.model_fields | ScriptedCall.model_fields
        where = "".join(f", {part}" for part in first["loc"] if part in known)
        unknown = "an unknown field; a reply has text, calls and pause, and a call has name and arguments"
        cause = unknown if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        raise ValueError(f"in reply {number}{where}: {cause}") from None
