"""A Chromium that can reach one origin."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from playwright.async_api import Browser, async_playwright

from perdure.errors import Invalid

_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
_INHERITED = ("PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "XDG_", "FONTCONFIG_", "LD_LIBRARY_PATH")
"""Of the environment, which also holds the service's keys."""
_REFUSAL = b"HTTP/1.1 403 Forbidden\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\nThat is outside the app."


@asynccontextmanager
async def confined(origin: str) -> AsyncIterator[Browser]:
    """All else goes to a proxy that refuses it. Intercepting requests would miss redirects and WebSockets."""
    if not (chromium := shutil.which("chromium")):
        raise Invalid("web worlds need `chromium` on PATH")
    app = urlsplit(origin)
    address = app.netloc if app.port else f"{app.netloc}:{443 if app.scheme == 'https' else 80}"
    with closing(await asyncio.start_server(_refuse, "127.0.0.1", 0)) as wall:
        fence = (
            f"--proxy-server=127.0.0.1:{wall.sockets[0].getsockname()[1]}",
            f"--proxy-bypass-list=<-loopback>;{address}",
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        )
        env = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch(executable_path=chromium, args=[*_QUIET, *fence], env={**env}) as browser,
        ):
            yield browser


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        await reader.read(65_536)
        writer.write(_REFUSAL)
