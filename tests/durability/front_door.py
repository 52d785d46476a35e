"""Mutual TLS in front of a plain Temporal, as Temporal Cloud has it. It notes the API keys that come through."""

import asyncio
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import hpack

PREFACE, FRAME_HEADER, HEADERS = 24, 9, 1


def issue(folder, name):
    """A self-signed certificate for 127.0.0.1, and its key."""
    files = folder / f"{name}.pem", folder / f"{name}.key"
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    where = ["-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*request, *extensions, *where], check=True, capture_output=True)
    return files


@contextmanager
def front_door(address, server, client_certificate):
    """Yields its own address, and the set of the `authorization` headers of all requests."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client_certificate)
    tls.load_cert_chain(*server)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.set_alpn_protocols(["h2"])
    keys = set()

    async def inward(reader, writer):
        headers = hpack.Decoder()
        writer.write(await reader.readexactly(PREFACE))
        while head := await reader.readexactly(FRAME_HEADER):
            body = await reader.readexactly(int.from_bytes(head[:3]))
            if head[3] == HEADERS:
                keys.add(dict(headers.decode(body)).get("authorization"))
            writer.write(head + body)

    async def outward(reader, writer):
        while data := await reader.read(1 << 16):
            writer.write(data)

    async def attend(outer_reader, outer_writer):
        inner_reader, inner_writer = await asyncio.open_connection(*address.split(":"))
        with suppress(OSError, EOFError, asyncio.CancelledError):
            await asyncio.gather(inward(outer_reader, inner_writer), outward(inner_reader, outer_writer))
        inner_writer.close()
        outer_writer.close()

    with asyncio.Runner() as runner:
        door, closing = runner.run(asyncio.start_server(attend, "127.0.0.1", 0, ssl=tls)), asyncio.Event()
        thread = threading.Thread(target=runner.run, args=[closing.wait()])
        thread.start()
        try:
            yield f"127.0.0.1:{door.sockets[0].getsockname()[1]}", keys
        finally:
            runner.get_loop().call_soon_threadsafe(closing.set)
            thread.join()
            door.close()
