"""GET a URL from within the job's network, for an `http` check.

A runner outlives an upgrade, so it imports all of its own modules as it starts. Those of 0.1.0 import this one late, by
this name.
"""

import base64
import time
from typing import Any

from . import Refused
from .layout import Plan

BODY_LIMIT = 5 << 20
LOCAL = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "perdure")


def get(plan: Plan, url: str, timeout: float) -> dict[str, Any]:
    from http.client import HTTPConnection, HTTPException, HTTPSConnection  # As slow as the rest of a runner's start.
    from urllib.parse import quote, urlsplit

    deadline = time.monotonic() + timeout
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Refused(f"{url} is not an http or https URL.")
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        host, port = parts.hostname, parts.port or kind.default_port
        if host in LOCAL or not plan["system"]:
            connection = kind(host, port, timeout=timeout)
        elif plan["proxied"]:
            connection = kind("127.0.0.1", urlsplit(plan["env"]["HTTP_PROXY"]).port, timeout=timeout)
            connection.set_tunnel(host, port)
        else:
            raise Refused(f"{url} cannot be reached: the job was not granted the network.")
        try:
            target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            connection.request("GET", quote(target, safe="%/?:@!$&'()*+,;=[]"))
            response = connection.getresponse()
            body = bytearray()
            while len(body) < BODY_LIMIT and (chunk := response.read1(1 << 16)):
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
                body += chunk
        finally:
            connection.close()
    except (OSError, HTTPException, ValueError) as error:
        raise Refused(f"{url} cannot be reached: {error}") from None
    return {"status": response.status, "body": base64.b64encode(body[:BODY_LIMIT]).decode()}
