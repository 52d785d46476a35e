"""Providers' keys: those that the local CLI handed over, or else this process's own."""

import os
from dataclasses import dataclass, field
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from perdure.home import Home

Provider = Literal["ANTHROPIC", "OPENAI"]
FILE = "credentials.json"
NO_KEY = "none"
"""The SDKs insist on one, even for a server that checks none."""
CLOUD_KEYS = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")


@dataclass(frozen=True, slots=True)
class Credentials:
    """Always a pair, so that a key never goes to an endpoint that it was not meant for."""

    key: str = field(repr=False)
    base_url: str | None = None


Pairs = dict[Provider, Credentials]
_stored = TypeAdapter(Pairs)


def hand_over(home: Home) -> bool:
    """Give this process's keys to the home's workers. True if that changed anything."""
    before = _handed_over(home)
    after = _preferring(_environment(), before)
    if after != before:
        home.write(FILE, _stored.dump_json(after).decode())
    return after != before


def forget(home: Home) -> None:
    (home.path / FILE).unlink(missing_ok=True)


def current(home: Home, provider: Provider) -> Credentials | None:
    return _preferring(_handed_over(home), _environment()).get(provider)


def keys(home: Home) -> list[str]:
    """Every key that this process holds, for masking."""
    pairs = {pair.key for source in (_handed_over(home), _environment()) for pair in source.values()} - {NO_KEY}
    return sorted(pairs | {os.environ[name] for name in CLOUD_KEYS if name in os.environ})


def _handed_over(home: Home) -> Pairs:
    try:
        return _stored.validate_json((home.path / FILE).read_bytes())
    except (FileNotFoundError, ValidationError):  # The next hand-over replaces a damaged file.
        return {}


def _environment() -> Pairs:
    """`OPENAI_BASE_URL` counts even without a key, since most local servers check none."""
    pairs: Pairs = {}
    for provider in get_args(Provider):
        key, url = (os.environ.get(f"{provider}_{name}", "").strip() for name in ("API_KEY", "BASE_URL"))
        if key or (url and provider == "OPENAI"):
            pairs[provider] = Credentials(key or NO_KEY, url or None)
    return pairs


def _preferring(new: Pairs, old: Pairs) -> Pairs:
    """An address alone does not displace the key that is known for it."""
    return (old | new) | {
        provider: pair for provider, pair in old.items() if new.get(provider) == Credentials(NO_KEY, pair.base_url)
    }
