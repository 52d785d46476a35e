"""Finds ports to listen on."""

import random
import socket

from perdure.errors import Conflict


def require_free(port: int, address: str = "127.0.0.1") -> None:
    try:
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Conflict(
            f"Cannot listen on port {port} of {address}: {cause}. Choose another with --port or PERDURE_PORT."
        ) from None


def free_port(preferred: int | None = None) -> int:
    """That port if it is free on loopback, or else another."""
    # Below the range that the kernel hands to outgoing connections, so that it is still free after a restart.
    others = random.SystemRandom().sample(range(10_000, 32_000), 100)
    for port in [preferred, *others] if preferred else others:
        try:
            require_free(port)
        except Conflict:
            continue
        return port
    raise Conflict("No port is free on 127.0.0.1.")
