"""A sandbox's only way out: an HTTP proxy that listens in the job's network and connects from the host's."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from . import Refused
from .addresses import permitted
from .daemon import detach, ready

MOST_CONNECTIONS = 256
HEAD_LIMIT = 1 << 16
CONNECT_SECONDS = 20

Guard = Callable[[str], list[str]]


def main(line: int) -> None:
    plan = detach()
    ready(plan)
    runner = socket.socket(fileno=line)
    for listener in socket.recv_fds(runner, 1, 1)[1]:
        guard = partial(permitted, private_hosts=plan["private_hosts"], loopback=False)
        threading.Thread(target=serve, args=(socket.socket(fileno=listener), guard), daemon=True).start()
        runner.recv(1)
    os._exit(0)


def serve(listener: socket.socket, guard: Guard) -> None:
    room = threading.Semaphore(MOST_CONNECTIONS)

    def attend(client: socket.socket) -> None:
        try:
            with client, suppress(OSError):
                _relay(client, guard)
        finally:
            room.release()

    while room.acquire():
        threading.Thread(target=attend, args=(listener.accept()[0],), daemon=True).start()


def _relay(client: socket.socket, guard: Guard) -> None:
    try:
        host, port, opening, tunnel = _request(client)
        server = _connect(guard(host), port)
    except Refused as refusal:
        return _refuse(client, 403, str(refusal))
    except ValueError:
        return _refuse(client, 400, "This proxy takes CONNECT, or a request for a whole http URL.")
    except OSError as error:
        return _refuse(client, 502, f"The host could not be reached: {error}")
    with server:
        if tunnel:
            client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
        server.sendall(opening)
        upload = threading.Thread(target=_pump, args=(client, server), daemon=True)
        upload.start()
        _pump(server, client)
        upload.join()
    return None


def _request(client: socket.socket) -> tuple[str, int, bytes, bool]:
    """The host, the port, the first bytes to send there, and whether the client asked for a tunnel."""
    data = b""
    while b"\r\n\r\n" not in data:
        chunk = client.recv(HEAD_LIMIT)
        if not chunk or len(data) > HEAD_LIMIT:
            raise ValueError
        data += chunk
    head, _, rest = data.partition(b"\r\n\r\n")
    first, *headers = head.decode("latin-1").split("\r\n")
    method, target, version = first.split(" ")
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    if not url.hostname or (method != "CONNECT" and url.scheme != "http"):
        raise ValueError
    if method == "CONNECT":
        return url.hostname, url.port or 443, rest, True
    # One request a connection, since the next could be for another host.
    kept = [line for line in headers if not line.lower().startswith(("proxy-", "connection:", "keep-alive:"))]
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    lines = [f"{method} {path} {version}", *kept, "Connection: close", "", ""]
    return url.hostname, url.port or 80, "\r\n".join(lines).encode("latin-1") + rest, False


def _connect(addresses: list[str], port: int) -> socket.socket:
    try:
        server = socket.create_connection((addresses[0], port), CONNECT_SECONDS)
    except OSError:
        if len(addresses) == 1:
            raise
        return _connect(addresses[1:], port)
    server.settimeout(None)
    return server


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _refuse(client: socket.socket, status: int, reason: str) -> None:
    """The reason is in the status line too, which is all that most clients show of a failed CONNECT."""
    text = " ".join(reason.split()).encode("ascii", "replace")
    head = b"HTTP/1.1 %d %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n" % (status, text, len(text))
    client.sendall(head + text)
