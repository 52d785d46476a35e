"""Proof that a webhook comes from whoever has its secret. Signatures are those of Standard Webhooks."""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime

from standardwebhooks import Webhook, WebhookVerificationError

from perdure.errors import Unauthorized

REFUSAL = "there is no such hook, or the call does not prove that it has the secret, or its timestamp is stale"


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


def signed(secret: str, message: str, body: bytes) -> dict[str, str]:
    """The headers of a call."""
    at = datetime.now(UTC)
    return {
        "content-type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": Webhook(secret).sign(message, at, body),
    }


def authenticate(auth: str, secret: str, headers: Mapping[str, str], body: bytes) -> bytes:
    """What tells this call from others. Only what the proof covers counts, so a replay cannot be made to look new."""
    identity = body
    if auth == "signature":
        try:
            Webhook(secret).verify(body, dict(headers), json_parse=False)
        except (WebhookVerificationError, ValueError):
            raise Unauthorized(REFUSAL) from None
        identity = headers["webhook-id"].encode()
    elif auth == "github":
        _require(headers.get("x-hub-signature-256", ""), f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}")
    else:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        _require(f"{scheme.lower()} {token.strip()}", f"bearer {secret}")
        identity = headers.get("idempotency-key", "").encode() or body
    return hashlib.sha256(identity).digest()


def _require(given: str, expected: str) -> None:
    if not hmac.compare_digest(given.encode(), expected.encode()):
        raise Unauthorized(REFUSAL)
