"""The address guard, the proxy and `fetch`, on injected answers and a loopback server of the test's own."""

import http.client
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from perdure.errors import ToolError
from perdure.tools import fetch as fetching
from perdure.tools.base import RESULT_LIMIT
from perdure.tools.fetch import fetch
from perdure.workspace.runner import Refused, addresses, proxy


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.headers["Host"], self.path))
        if self.path == "/silent":
            self.rfile.read(1)
            return
        redirect = {"/moved": "/", "/loop": "/loop", "/away": f"http://unlisted.test:{self.server.server_port}/"}
        self.send_response(302 if self.path in redirect else 404 if self.path == "/absent" else 200)
        self.send_header("Location", redirect.get(self.path, ""))
        self.end_headers()
        self.wfile.write(b"x" * 5_300_000 if self.path == "/large" else b"hello")

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def answer(monkeypatch):
    """Set what every name resolves to. No socket is opened for these addresses."""
    monkeypatch.setattr(addresses, "_is_ours", lambda ip: str(ip) == "93.184.216.99")
    return lambda *found: monkeypatch.setattr(addresses, "lookup", lambda host: list(found))


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.2", "0.0.0.0", "10.0.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "224.0.0.1", "93.184.216.99"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"),
    ],
)
def test_one_private_or_own_address_among_the_answers_refuses_the_host(answer, address):
    answer("93.184.216.34", "2606:2800::1")
    assert len(addresses.permitted("a.test", [], loopback=True)) == 2
    answer("93.184.216.34", address)
    with pytest.raises(Refused, match="private_hosts"):
        addresses.permitted("a.test", [], loopback=True)


def test_listing_opens_a_private_host_but_never_loopback_to_commands(answer):
    answer("10.1.2.3")
    for entry in ("A.test", "10.1.2.3", "10.0.0.0/8"):
        assert addresses.permitted("a.test", [entry], loopback=False) == ["10.1.2.3"]
    for address in ("127.0.0.1", "::ffff:127.0.0.1", "0.0.0.0"):
        answer(address)
        with pytest.raises(Refused, match="loopback"):
            addresses.permitted("a.test", ["a.test", "0.0.0.0/0"], loopback=False)


def test_the_proxy_relays_requests_and_tunnels_to_the_address_that_its_guard_gave(site):
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=proxy.serve, args=(listener, lambda host: ["127.0.0.1"]), daemon=True).start()
    port, host = listener.getsockname()[1], f"site.test:{site.server_port}"
    assert httpx.get(f"http://{host}/a?b", proxy=f"http://127.0.0.1:{port}", trust_env=False).text == "hello"
    tunnel = http.client.HTTPConnection("127.0.0.1", port)
    tunnel.set_tunnel("site.test", site.server_port)
    tunnel.request("GET", "/c")
    assert tunnel.getresponse().read() == b"hello"
    assert site.asked == [(host, "/a?b"), (host, "/c")]
    assert httpx.get(f"http://127.0.0.1:{port}/", trust_env=False).status_code == 400


@pytest.mark.parametrize("network", [False, True])
async def test_a_command_never_reaches_the_hosts_loopback(make_job, site, network):
    job = make_job(network=network, private_hosts=["127.0.0.0/8"])
    assert not (await job.sh(f": </dev/tcp/127.0.0.1/{site.server_port}")).ok
    with pytest.raises(ToolError, match="loopback" if network else "not granted"):
        await job.workspace.get(f"http://127.1:{site.server_port}/", timeout=30)
    if network:
        request = rf"CONNECT 127.0.0.1:{site.server_port} HTTP/1.1\r\n\r\n"
        reply = await job.out(f"exec 3<>/dev/tcp/127.0.0.1/${{HTTPS_PROXY##*:}}; printf '{request}' >&3; cat <&3")
        assert reply.startswith("HTTP/1.1 403")
    else:
        assert "PROXY" not in await job.out("env")
    assert not site.asked


async def test_fetch_pins_what_it_checked_and_checks_each_redirect(make_job, site, answer):
    answer("127.0.0.1")
    job, host = make_job(private_hosts=["site.test"]), f"site.test:{site.server_port}"
    assert (await job.call(fetch, url=f"http://{host}/moved")).text.endswith("\n\nhello")
    for url in (f"http://{host}/away", f"http://127.0.0.1:{site.server_port}/"):
        with pytest.raises(ToolError, match="private_hosts"):
            await job.call(fetch, url=url)
    assert site.asked == [(host, "/moved"), (host, "/"), (host, "/away")]


async def test_fetch_is_bounded_and_reports_failure(make_job, site, monkeypatch):
    job, url = make_job(private_hosts=["127.0.0.1"]), f"http://127.0.0.1:{site.server_port}"
    absent = await job.call(fetch, url=f"{url}/absent")
    assert not absent.ok and absent.text.startswith("HTTP 404")
    large = (await job.call(fetch, url=f"{url}/large")).text
    with job.workspace.open(re.search(r"are in (\S+)\]", large)[1]) as kept:
        assert len(large) < RESULT_LIMIT and b"Cut at 5 MB" in kept.read()
    for bad, cause in ((f"{url}/loop", "redirects"), ("file:///a", "not an http"), ("http://[", "could not be")):
        with pytest.raises(ToolError, match=cause):
            await job.call(fetch, url=bad)
    monkeypatch.setattr(fetching, "MOST_SECONDS", 0.1)
    with pytest.raises(ToolError, match="did not finish"):
        await job.call(fetch, url=f"{url}/silent")
