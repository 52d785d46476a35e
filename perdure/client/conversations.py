"""The client's part for conversations: jobs submitted with `conversation=True`."""

import asyncio
import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from perdure.client.connection import Body, CheckLike, Connection, as_checks, route
from perdure.errors import Invalid, ToolError
from perdure.schema.base import validated
from perdure.schema.conversations import Aiming, Saying
from perdure.schema.jobs import Job


@dataclass(frozen=True)
class Conversations:
    _connection: Connection

    async def say(self, job: str, text: str, images: Sequence[str | Path] = ()) -> Job:
        """Returns at once; `Client.wait` gives the job when the turn is over, with the reply as its `result`."""
        encoded = [await asyncio.to_thread(_encoded, Path(image)) for image in images]
        return await self._post(job, "say", validated(Saying, {"text": text, "images": encoded}))

    async def aim(self, job: str, goal: str | None = None, checks: Sequence[CheckLike] = ()) -> Job:
        """A goal replaces the last and its checks. Checks alone are added. With neither, there is no goal."""
        return await self._post(job, "goal", validated(Aiming, {"goal": goal, "checks": as_checks(checks)}))

    async def interrupt(self, job: str) -> Job:
        return await self._post(job, "interrupt")

    async def end(self, job: str) -> Job:
        return await self._post(job, "end")

    async def _post(self, job: str, action: str, body: Body = None) -> Job:
        return await self._connection.call(Job, "POST", route("jobs", job, action), body)


def _encoded(path: Path) -> str:
    """Shrunk here, so that a photograph fits a request."""
    from perdure.workspace.images import MOST_SOURCE_BYTES, SIGNATURE, picture

    try:
        if not path.is_file():
            raise Invalid(f"there is no file {path}", "images")
        with path.open("rb") as file:
            data = file.read(MOST_SOURCE_BYTES + 1)
        if not SIGNATURE.match(data):
            raise Invalid(f"{path} is not a PNG, JPEG, GIF or WebP image", "images")
        return base64.b64encode(picture(io.BytesIO(data), str(path), len(data))[2]).decode()
    except (OSError, ToolError) as error:
        raise Invalid(str(error), "images") from None
