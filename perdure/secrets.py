"""Named secrets: sealed at rest, and masked in whatever is stored or shown."""

import base64
import hmac
import json
import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from cryptography.fernet import Fernet, InvalidToken
from pydantic import BaseModel

from perdure.errors import Conflict, Invalid
from perdure.home import Home
from perdure.models import credentials
from perdure.schema.base import validated
from perdure.settings import Settings
from perdure.store import Session, access
from perdure.telemetry import logs
from perdure.text import clean

M = TypeVar("M", bound=BaseModel)

SHORTEST = 8
_VOCABULARY = frozenset({"kind", "type", "status", "reason", "outcome", "verdict", "stop", "cause", "role"})

log = logging.getLogger(__name__)


def is_masked(name: str, value: str) -> bool:
    """One that was lifted from an MCP server's settings may be a common word, and masking that would garble text."""
    lifted = re.fullmatch(r"MCP_\w+_[0-9a-f]{8}", name)
    return len(value) >= (2 * SHORTEST if lifted and value.isalpha() else SHORTEST)


class Mask:
    """Replaces secrets, as they are and in their usual encodings, with their names."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self._names = {form: name for name, value in secrets.items() for form in _forms(value) if len(form) >= SHORTEST}
        self._in_json = [json.dumps(form, ensure_ascii=False)[1:-1] for form in self._names]
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._names, key=len, reverse=True))))

    def __call__(self, text: str) -> str:
        if not any(form in text for form in self._names):
            return text
        return self._pattern.sub(lambda found: f"[secret {self._names[found[0]]}]", text)

    def settled(self, text: str) -> int:
        """How much of an unfinished text can be masked now. The rest may be the beginning of a secret."""
        end = len(text)
        for form in self._names:
            at = text.find(form[0], max(len(text) - len(form) + 1, 0), end)
            while at >= 0 and not form.startswith(text[at:]):
                at = text.find(form[0], at + 1, end)
            end = at if at >= 0 else end
        return next((found.start() for found in self._pattern.finditer(text) if found.start() < end < found.end()), end)

    def scrub(self, model: M) -> tuple[M, str]:
        """The model with its texts cleaned and masked, and its JSON. One that needs neither is not copied."""
        try:
            body = model.model_dump_json(by_alias=True)
            if "\\u0000" not in body and not any(form in body for form in self._in_json):
                return model, body
        except ValueError:  # A lone surrogate.
            pass
        try:
            scrubbed = validated(type(model), self._walk(model.model_dump(by_alias=True)))
        except Invalid as error:
            raise Invalid(f"once its stored secrets are masked, it is not valid: {error.cause}", error.field) from None
        return scrubbed, scrubbed.model_dump_json(by_alias=True)

    def _walk(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            ours = key in _VOCABULARY and value.isidentifier() and value.islower() and len(value) < 16
            return value if ours else self(clean(value))
        if isinstance(value, dict):
            return {self._walk(name): self._walk(item, name) for name, item in value.items()}
        return [self._walk(item) for item in value] if isinstance(value, list | tuple) else value


def _forms(value: str) -> Iterator[str]:
    yield from (value, value.strip(), quote(value, safe=""), json.dumps(value)[1:-1])
    data = value.encode()
    yield data.hex()
    # Inside a longer text, a secret may begin at any of base64's three offsets.
    for offset in range(3):
        whole = data[offset : offset + (len(data) - offset) // 3 * 3]
        yield base64.b64encode(whole).decode()[:60]
        yield base64.b64encode(whole).decode()
    # A key that is printed a line at a time.
    yield from (line.strip() for line in value.splitlines() if len(line.strip()) >= 20 and "-----" not in line)


class Vault:
    """The stored secrets, opened."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._home = settings, Home(settings)
        given = settings.secret_key
        key = (
            given.get_secret_value() if given else self._home.once("secret.key", lambda: Fernet.generate_key().decode())
        )
        try:
            self._fernet = Fernet(key)
        except ValueError:
            raise Invalid("must be 32 bytes in URL-safe base64: `openssl rand -base64 32`", "secret_key") from None
        self._key = key.encode()
        self._token = self._home.token()
        self._version: str | None = None
        self._masked: dict[str, str] = {}
        self.values: dict[str, str] = {}
        self.mask = Mask({})

    def derive(self, purpose: str) -> bytes:
        """A key of the service's own, the same on every host."""
        return hmac.digest(self._key, purpose.encode(), "sha256")

    def seal(self, value: str) -> str:
        return self._fernet.encrypt(value.encode()).decode()

    def unseal(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            raise Conflict("it was sealed with another key; give every host the same PERDURE_SECRET_KEY") from None

    async def refresh(self, session: Session, version: str | None = None) -> None:
        """Read the secrets again, unless `version` is the one last read."""
        if version is None or version != self._version:
            self.values = dict(self._open(await access.sealed_secrets(session)))
            self._version = version
        hidden = {name: value for name, value in self.values.items() if is_masked(name, value)}
        if (masked := hidden | self._own_keys()) != self._masked:
            self._masked, self.mask = masked, Mask(masked)
            logs.mask_with(self.mask)

    def _open(self, sealed: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        for name, token in sealed.items():
            try:
                yield name, self._fernet.decrypt(token).decode()
            except InvalidToken:
                log.warning("secret %s was sealed with another key; give every host the same PERDURE_SECRET_KEY", name)

    def _own_keys(self) -> dict[str, str]:
        settings = self._settings
        keys = [self._token, *credentials.keys(self._home), urlsplit(settings.database_url or "").password or ""]
        given = (settings.temporal_api_key, settings.secret_key, settings.embeddings_key)
        keys += [key.get_secret_value() for key in (*given, *(e.key for e in settings.endpoints.values())) if key]
        # A short one, such as a local database's password, is likely a common word.
        return {f"of the service {number}": key for number, key in enumerate(keys, 1) if len(key) >= 12}
