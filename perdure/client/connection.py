"""The client's one edge: requests go out, and typed answers or our own errors come back."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel
from pydantic_core import to_json

from perdure.errors import Conflict, Forbidden, Invalid, NotFound, PerdureError, Throttled, Unauthorized, Unavailable
from perdure.home import Home
from perdure.schema.base import Page
from perdure.schema.checks import Check
from perdure.settings import Settings

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
Body = BaseModel | Mapping[str, Any] | None
CheckLike = Check | dict[str, Any] | str
"""A string is a command."""

CREATE_SECONDS = 3
_JSON = {"Content-Type": "application/json"}
_ERRORS = {error.status: error for error in (Unauthorized, Forbidden, NotFound, Conflict, Throttled, Unavailable)}


def address(settings: Settings) -> tuple[str, bool]:
    """The service's URL, and whether it is this home's own."""
    published = Home(settings).addresses()
    local = published.api_url if published else settings.api_url
    url = (settings.url or local).rstrip("/")
    return url, url.replace("//localhost:", "//127.0.0.1:") == local


def route(*parts: str) -> str:
    """A path under /v1, in which a name stays one segment whatever it holds."""
    return "/v1/" + "/".join(quote(part, safe="").replace("..", "%2E%2E") for part in parts)


def as_checks(checks: Sequence[CheckLike]) -> list[Check | dict[str, Any]]:
    if isinstance(checks, str):
        checks = [checks]
    return [{"kind": "command", "command": check} if isinstance(check, str) else check for check in checks]


class Connection:
    def __init__(self, settings: Settings, transport: httpx.AsyncBaseTransport | None, patience: float) -> None:
        self.patience = patience
        self.url, own = address(settings)
        if not (own or settings.token):  # The home's token never goes to another service.
            raise Unauthorized(f"set PERDURE_TOKEN to a token of {self.url}")
        if not self.url.startswith(("http://", "https://")):
            raise Invalid("must begin with http:// or https://", "url")
        self.is_local = own or httpx.URL(self.url).host in ("127.0.0.1", "localhost", "::1")
        plain = self.url.startswith("http://")
        self.http = httpx.AsyncClient(
            base_url=self.url,
            headers={"Authorization": f"Bearer {Home(settings).token()}"},
            timeout=httpx.Timeout(90, connect=5, pool=None),
            limits=httpx.Limits(max_connections=None),
            transport=transport,
            trust_env=not self.is_local,
            verify=not plain,  # Loading the certificates takes longer than most requests.
        )

    async def send(self, method: str, path: str, body: Body = None, **query: Any) -> httpx.Response:
        content = None if body is None else to_json(body)
        with self.reaching():
            response = await self.http.request(
                method,
                path,
                content=content,
                headers=_JSON,
                params={name: value for name, value in query.items() if value is not None},
            )
        return checked(response)

    async def create(
        self, answer: type[M], path: str, body: Body, key: str | None = None, files: Mapping[str, bytes] = {}
    ) -> M:
        """A POST that makes one thing only, so it is sent again if its answer is lost."""
        once, content = {"Idempotency-Key": key or uuid.uuid4().hex}, to_json(body)
        if files:
            uploads = [("files", file) for file in files.items()]
            post = partial(self.http.post, path, data={"job": content.decode()}, files=uploads, headers=once)
        else:
            post = partial(self.http.post, path, content=content, headers=_JSON | once)

        async def attempt() -> httpx.Response:
            with self.reaching():
                return checked(await post())

        return answer.model_validate_json((await persist(attempt, min(self.patience, CREATE_SECONDS))).content)

    async def call(self, answer: type[M], method: str, path: str, body: Body = None, **query: Any) -> M:
        return answer.model_validate_json((await self.send(method, path, body, **query)).content)

    async def pages(self, page: type[Page[T]], path: str, **query: Any) -> AsyncIterator[T]:
        while True:
            found = await self.call(page, "GET", path, **query)
            for item in found.items:
                yield item
            if found.next is None:
                return
            query["cursor"] = found.next

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"Perdure is not answering at {self.url} ({cause}). `perdure up` starts it.") from None


def checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    try:
        problem = json.loads(response.content)
        detail = problem["detail"]
    except (ValueError, KeyError, TypeError):  # From a proxy, say.
        problem, detail = {}, f"{response.status_code} {response.reason_phrase} from {response.url}"
    if response.status_code in (400, 413, 415, 422):
        fault = next(iter(problem.get("errors", [])), None)
        raise Invalid(fault["cause"], fault["field"]) if fault else Invalid(detail)
    raise _ERRORS.get(response.status_code, Unavailable if response.status_code > 501 else PerdureError)(detail)


async def persist(attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Repeat a request that is safe to repeat, through an outage of up to this long."""
    deadline = None
    while True:
        try:
            return await attempt()
        except Unavailable:
            deadline = deadline or time.monotonic() + seconds
            if time.monotonic() >= deadline:
                raise
            await asyncio.sleep(0.5)
