"""Providers' keys: those that the local CLI handed over, or else this process's own."""

import os
from dataclasses import dataclass, field
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from perdure.home import Home

Provider = Literal["ANTHROPIC", "OPENAI"]
FILE = "credentials.json"
CLOUD_KEYS = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")


@dataclass(frozen=True, slots=True)
class Credentials:
    """Always a pair, so that a key never goes to an endpoint that it was not meant for."""

    key: str = field(repr=False)
    base_url: str | None = None


_stored = TypeAdapter(dict[Provider, Credentials])


def hand_over(home: Home) -> bool:
    """Give this process's keys to the home's workers. True if that changed anything."""
    before = _handed_over(home)
    after = before | _environment()
    if after != before:
        home.write(FILE, _stored.dump_json(after).decode())
    return after != before


def forget(home: Home) -> None:
    (home.path / FILE).unlink(missing_ok=True)


def current(home: Home, provider: Provider) -> Credentials | None:
    return _handed_over(home).get(provider) or _environment().get(provider)


def keys(home: Home) -> list[str]:
    """Every key that this process holds, for masking."""
    pairs = {pair.key for source in (_handed_over(home), _environment()) for pair in source.values()}
    return sorted(pairs | {os.environ[name] for name in CLOUD_KEYS if name in os.environ})


def _handed_over(home: Home) -> dict[Provider, Credentials]:
    try:
        return _stored.validate_json((home.path / FILE).read_bytes())
    except (FileNotFoundError, ValidationError):  # The next hand-over replaces a damaged file.
        return {}


def _environment() -> dict[Provider, Credentials]:
    return {
        provider: Credentials(key, os.environ.get(f"{provider}_BASE_URL", "").strip() or None)
        for provider in get_args(Provider)
        if (key := os.environ.get(f"{provider}_API_KEY", "").strip())
    }
