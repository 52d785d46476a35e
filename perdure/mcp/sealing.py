"""Keeping secrets out of an agent's stored settings: one that was written in a server's is moved to the vault."""

import re
from collections.abc import Mapping
from secrets import token_hex

from perdure.errors import Invalid
from perdure.schema.mcp import REFERENCE, WORKSPACE, McpServer
from perdure.secrets import is_masked

_SECRET = r"(?:key|token|secret|passw(?:or)?d|pass|pwd|credentials?|cookie|auth|authorization|signature|sig|dsn|pat)"
_SECRET_NAME = re.compile(rf"(?i)(?:^|[-_]|api|access){_SECRET}(?:[-_]?(?:id|\d+))?$|(?:token|secret|password)$")
_KNOWN_TOKEN = re.compile(r"(?:[sr]k|gh[opsu]|github_pat|glpat|xox[a-z]|hf|ntn|pdr)[-_][\w-]{12,}|eyJ[\w.-]{20,}")
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token) +")
_EMBEDDED = re.compile(
    rf"(?i)(?P<before>://[^/:@\s]*:(?=[^/@\s]+@)|(?:^|[?&;-])[\w-]{{0,40}}{_SECRET}=|\bbearer +)(?P<value>[^\s&;@]+)"
)


def sealed(servers: Mapping[str, McpServer], stored: Mapping[str, str]) -> tuple[dict[str, McpServer], dict[str, str]]:
    """The servers with names in place of secrets, and the secrets that must now be stored."""
    names = {value: name for name, value in stored.items()}
    servers = {name: _sealed(name, server, stored, names) for name, server in servers.items()}
    return servers, {name: value for value, name in names.items() if name not in stored}


def _sealed(name: str, server: McpServer, stored: Mapping[str, str], names: dict[str, str]) -> McpServer:
    for wanted in server.references():
        if wanted != WORKSPACE and wanted not in stored:
            cause = f"there is no secret {wanted}; store it with `perdure secret set {wanted}`"
            raise Invalid(cause, f"mcp_servers.{name}")
    known = sorted((value for label, value in stored.items() if is_masked(label, value)), key=len, reverse=True)

    def reference(value: str, purpose: str) -> str:
        if not value.strip() or REFERENCE.search(value):
            return value
        # Always a new name: another server may refer to an old one, and must not be sent this value.
        label = re.sub(r"\W+", "_", f"MCP_{name}_{purpose}", flags=re.ASCII).upper()[:55]
        return f"${{{names.setdefault(value, f'{label}_{token_hex(4)}')}}}"

    def change(field: str, key: str, text: str) -> str:
        for value in known:
            text = text.replace(value, reference(value, field))
        is_value = field != "args" or (key.startswith("-") and "=" not in key and not text.startswith("-"))
        scheme = found[0] if (found := _SCHEME.match(text)) and field == "headers" else ""
        if scheme or (is_value and _SECRET_NAME.search(key)) or _KNOWN_TOKEN.fullmatch(text):
            return scheme + reference(text.removeprefix(scheme), field if field == "args" else key)
        return _EMBEDDED.sub(lambda found: found["before"] + reference(found["value"], field), text)

    return server.rewritten(change)
