"""What the processes that share a home tell each other through its files."""

import os
import secrets
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from perdure.settings import Settings


class Addresses(BaseModel):
    """Where a running service can be reached. `perdure up` publishes it."""

    api_url: str
    database_url: str
    temporal_address: str
    temporal_ui_url: str | None = None


class Home:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.path = settings.home
        self.workspaces = self.path / "workspaces"
        self.jobs = self.path / "jobs"
        self.addresses_file = self.path / "service.json"

    def token(self) -> str:
        if self._settings.token:
            return self._settings.token.get_secret_value()
        return self.once("token", lambda: secrets.token_urlsafe(32))

    def host(self) -> str:
        """Stored, so that jobs still find their worker after the machine is renamed."""
        return self._settings.host or self.once("host", socket.gethostname)

    def addresses(self) -> Addresses | None:
        try:
            return Addresses.model_validate_json(self.addresses_file.read_bytes())
        except FileNotFoundError:
            return None

    def write(self, name: str, text: str) -> None:
        """Replace an owner-only file atomically."""
        self._draft(text).replace(self.path / name)

    def once(self, name: str, make: Callable[[], str]) -> str:
        """The value in an owner-only file, made by whichever process asks first."""
        file = self.path / name
        if not file.exists():
            draft = self._draft(make())
            with suppress(FileExistsError):
                file.hardlink_to(draft)
            draft.unlink()
        return file.read_text().strip()

    def _draft(self, text: str) -> Path:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.path, prefix=".draft-", delete=False) as draft:
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
        return Path(draft.name)
