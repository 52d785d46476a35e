"""What a provider's error means for the job, and what its operator can do."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

from perdure.models.base import ModelError, Trouble
from perdure.text import clean, shorten

LONGEST_WAIT = 86_400
SHORTEST_SECRET = 8
"""A shorter key is a local server's placeholder, and masking it would garble ordinary words."""
ADVICE: dict[Trouble, tuple[str, str]] = {
    "transient": ("The provider is busy or failing", ""),
    "credentials": ("The provider refused the key", "{key}"),
    "quota": ("The account's credit or spending limit is used up", "Add credit or raise the limit, then resume."),
    "overflow": (
        "The request is too large for the model",
        "If its window is smaller than assumed, set context_window.",
    ),
    "rejected": ("The provider rejected the request", "Check the model's name and {address}."),
}
# An error inside a stream comes with status 200, so its type stands in.
STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "invalid_prompt": 400,
}
QUOTA_CODES = re.compile("billing|spend_limit|insufficient_quota")
OVERFLOW_CODES = re.compile("exceed_context_size|context_length|too_large|json_values_limit")
# These causes have no code of their own, only a 400 and its words.
QUOTA_WORDS = re.compile("credit balance|usage limits", re.IGNORECASE)
OVERFLOW_WORDS = re.compile(
    "prompt is too long|context (window|length|size|limit)|too (many images|much media)", re.IGNORECASE
)


class Remedies(NamedTuple):
    key: str
    """What to do about a key that is missing or refused."""
    address: str
    """The setting that holds the address."""


def refused(status: int | None, body: Any, headers: Mapping[str, str], key: str, remedies: Remedies) -> ModelError:
    """`status` is None for an error inside a stream."""
    body = body[0] if isinstance(body, list) and body else body  # As Google sends it.
    error = body.get("error", body) if isinstance(body, dict) else body
    error = error if isinstance(error, dict) else {"message": error}
    details = error["details"] if isinstance(error.get("details"), dict) else {}
    kind, words = str(error.get("type") or ""), str(error.get("message") or "no reason was given")
    code = str(details.get("error_code") or error.get("code") or "")
    named = int(code) if code.isdecimal() and len(code) == 3 else STATUSES.get(kind, STATUSES.get(code, 500))
    trouble = _trouble(status or named, f"{kind} {code}", words)
    cause, fix = ADVICE[trouble]
    label = quoted(f"{status or 'mid-stream'} {kind} {code}", key)
    message = f"{cause} ({label}): {quoted(words, key).rstrip('.')}. {fix.format(**remedies._asdict())}"
    return ModelError(trouble, message.strip(), retry_after=_retry_after(headers))


def quoted(text: str, key: str) -> str:
    """Another program's words, which may echo the key, fit for a message."""
    return shorten(clean(text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text), 500)


def _trouble(status: int, codes: str, words: str) -> Trouble:
    if status == 402 or QUOTA_CODES.search(codes) or (status == 400 and QUOTA_WORDS.search(words)):
        return "quota"
    if status in (401, 403):
        return "credentials"
    if status == 413 or OVERFLOW_CODES.search(codes) or (status == 400 and OVERFLOW_WORDS.search(words)):
        return "overflow"
    return "transient" if status in (408, 409, 429) or status >= 500 else "rejected"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """The header holds seconds, or a date."""
    value = headers.get("retry-after", "")
    try:
        seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else float(value)
    except (ValueError, OverflowError):
        return None
    return min(seconds, LONGEST_WAIT) if seconds > 0 else None
