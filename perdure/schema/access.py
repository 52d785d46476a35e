"""Tokens, secrets and the audit log."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from perdure.schema.base import Name, Record, Spec

Scope = Literal["read", "operate", "admin"]
SCOPES: tuple[Scope, ...] = ("read", "operate", "admin")
"""Each includes those before it."""


class TokenSpec(Spec):
    name: Name
    scope: Scope


class Token(Record):
    name: str
    scope: Scope
    created_at: datetime
    token: str | None = None
    """Shown once, when it is made."""


class SignInLink(Record):
    path: str
    """To be put after the service's URL."""
    expires_at: datetime


class SecretSpec(Spec):
    value: str = Field(min_length=8, max_length=65_536, pattern=r"^[^\x00]*$")
    """At least 8 characters, or masking it would garble ordinary text."""


class Secret(Record):
    name: str
    updated_at: datetime


class AuditRecord(Record):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str
    detail: dict[str, Any]
