"""Settings: `$PERDURE_HOME/config.toml`, overridden by the environment, overridden by flags."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from perdure.errors import Invalid
from perdure.schema.docstrings import describe_fields
from perdure.schema.models import Endpoints


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PERDURE_", env_ignore_empty=True, extra="forbid", json_schema_extra=describe_fields
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("perdure"))
    """All state."""
    bind: str = "127.0.0.1"
    """The address that the API listens on."""
    port: int = Field(default=7480, ge=1, le=65535)
    """The API's port."""
    allowed_hosts: list[str] = []
    """Names, besides loopback's, by which the API may be reached."""
    token: SecretStr | None = None
    """The admin bearer token. Unset, one is generated and stored owner-only."""
    secret_key: SecretStr | None = None
    """Seals named secrets; every host needs the same one. Unset, one is generated and stored owner-only."""
    url: str | None = None
    """For the CLI and the client: a remote service."""

    database_url: str | None = None
    """Your own Postgres, in place of the embedded one."""
    query_database_url: SecretStr | None = None
    """A login for `perdure query` that may read only the views. Unset, Perdure makes one, if its own user may."""
    database_connections: int = Field(default=16, ge=2)
    """The most connections that one process opens."""
    temporal_address: str | None = None
    """Your own Temporal, in place of the embedded one."""
    temporal_namespace: str = "default"
    """The namespace on that server."""
    temporal_api_key: SecretStr | None = None
    """An API key, as Temporal Cloud issues. It turns TLS on."""
    temporal_tls: bool = False
    """Reach Temporal over TLS."""
    temporal_tls_ca: Path | None = None
    """The certificate authority to trust, if not the system's. It turns TLS on."""
    temporal_tls_cert: Path | None = None
    """A client certificate, for mutual TLS."""
    temporal_tls_key: Path | None = None
    """That certificate's key."""
    temporal_ui_url: str | None = None
    """Where your own Temporal's Web UI is."""
    programs: Path | None = None
    """A folder that holds postgres, temporal and bwrap, so that none is downloaded."""
    host: str | None = None
    """The name of the disk that holds this process's workspaces. Unset, the host name when the home was made."""

    model: str = "claude-sonnet-5-6"
    """The default model."""
    language: str | None = None
    """The language of replies, such as `German`. Unset, the model chooses."""
    context_window: int | None = Field(default=None, ge=2000)
    """Tokens; overrides what the provider reports."""
    max_output_tokens: int = Field(default=32_000, ge=1)
    """The longest reply asked of a model."""
    model_idle_seconds: float = Field(default=90, gt=0)
    """How long a model may be silent before the call is given up and tried again."""
    model_concurrency: int = Field(default=200, ge=1)
    """The most calls that one worker has open to one provider."""
    endpoints: Endpoints = {}
    """Further servers of models, by the name that goes before the colon."""
    prices: dict[str, tuple[float, float]] = {}
    """Dollars per million input and output tokens, by model, where the price list has none."""

    embeddings: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1)
    """The model that finds memories by meaning: a Hugging Face name, an absolute folder, or `none`."""
    embeddings_url: str | None = Field(default=None, pattern=r"^https?://")
    """An OpenAI-style API that serves that model, as in `https://api.openai.com/v1`. Unset, it runs here."""
    embeddings_key: SecretStr | None = None
    """That API's key."""

    sandbox: Literal["bubblewrap", "none"] = "bubblewrap"
    """`none` runs commands with the worker's own rights."""
    private_hosts: list[str] = []
    """Private hosts or networks that jobs granted the network may reach."""
    extensions: bool = True
    """Load extensions. Without them, their gates are off too."""
    slice_seconds: float = Field(default=5, ge=0)
    """How long one activity goes on to further cycles; 0 means one cycle."""
    worker_jobs: int = Field(default=200, ge=1)
    """The most jobs that one worker advances at once."""
    history_events: int = Field(default=2000, ge=10)
    """The length of history at which a workflow continues as new."""
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
    """Delete jobs this long after they end. Unset, they are kept."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least that is logged."""
    log_format: Literal["text", "json"] | None = None
    """Unset, text on a terminal and JSON lines elsewhere."""

    @property
    def api_url(self) -> str:
        """Where an API with these settings is reached from its own machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.bind, self.bind)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        """One that was read from a file often ends in a line break, which no request could carry."""
        if token is None:
            return None
        text = token.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be printable ASCII")
        return SecretStr(text)


def load_settings(**flags: Any) -> Settings:
    """Read the settings, or raise `Invalid` naming the one at fault."""
    given = {name: value for name, value in flags.items() if value is not None}
    home = given.get("home") or os.environ.get("PERDURE_HOME") or platformdirs.user_data_path("perdure")
    home = Path(home).expanduser().resolve()
    file = home / "config.toml"
    try:
        stored = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    except (ValueError, OSError) as error:
        raise Invalid(f"{file} cannot be read as UTF-8 TOML: {error}") from None
    try:
        values: dict[str, Any] = stored | EnvSettingsSource(Settings)() | given | {"home": home}
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        field = ".".join(map(str, first["loc"])) if name == "endpoints" else name
        raise Invalid(f"{cause.removeprefix('Value error, ')} (see {file} and PERDURE_{name.upper()})", field) from None
    except ValueError as error:
        raise Invalid(f"{error}; lists and tables in the environment are written as JSON") from None
