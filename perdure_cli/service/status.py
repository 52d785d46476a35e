"""Asks a running service what state it is in."""

from typing import Any

import httpx

from perdure.errors import Unavailable
from perdure.home import Home
from perdure.settings import Settings


def live_workers(settings: Settings, api_url: str) -> list[dict[str, Any]]:
    headers = {"Authorization": f"Bearer {Home(settings).token()}"}
    try:
        response = httpx.get(f"{api_url.rstrip('/')}/v1/workers", headers=headers, trust_env=bool(settings.url))
    except httpx.HTTPError as error:
        raise Unavailable(f"The API at {api_url} does not answer: {error}") from None
    if response.is_error:
        raise Unavailable(f"The API at {api_url} answered {response.status_code}: {response.text[:300]}")
    workers: list[dict[str, Any]] = response.json()["items"]
    return workers
