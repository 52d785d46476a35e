"""Real providers: a small model on llama.cpp, and Claude if there is a key."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import pytest

from workers.embedded.programs import ensure_packages

WINDOW = 8192
# Left to itself, the solver may pick a build for a GPU, at gigabytes.
LLAMA = "llama.cpp[build=cpu*]" if sys.platform == "linux" else "llama.cpp"


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """The environment that points Perdure at the server."""
    from tests.live.smol_model import ensure_model  # Needs the `live` extra, which collecting tests must not.

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, key, log = f"http://127.0.0.1:{port}", secrets.token_hex(16), tmp_path_factory.mktemp("llama") / "log"
    program = ensure_packages("llama", LLAMA) / "bin/llama-server"
    options = f"--host 127.0.0.1 --port {port} --api-key {key} --ctx-size {WINDOW} --parallel 1 --temp 0 --jinja"
    options += " --threads 1"  # Its threads wait for each other by spinning, which is ruinous on a busy machine.
    with log.open("w") as output:
        server = subprocess.Popen([program, "--model", ensure_model(), *options.split()], stdout=output, stderr=output)
    try:
        while not healthy(url):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": key,
            "PERDURE_MODEL": "smollm2",
            "PERDURE_CONTEXT_WINDOW": str(WINDOW),
            "PERDURE_MAX_OUTPUT_TOKENS": "64",
            "PERDURE_MODEL_IDLE_SECONDS": "600",
        }
    finally:
        server.kill()
        server.wait()


@pytest.fixture(params=["messages", "completions"])
def served(request, llama):
    """The same server through each API. Over OpenAI's, it is left to say its own window."""
    if request.param == "messages":
        return llama
    theirs = {"OPENAI_BASE_URL": f"{llama['ANTHROPIC_BASE_URL']}/v1", "OPENAI_API_KEY": llama["ANTHROPIC_API_KEY"]}
    unset = dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "PERDURE_CONTEXT_WINDOW"))
    return llama | unset | theirs | {"PERDURE_MODEL": "openai:smollm2"}


def healthy(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture
def claude():
    if not os.environ.get("ANTHROPIC_API_KEY"):
        pytest.skip("ANTHROPIC_API_KEY is not set")
    return {name: os.environ.get(name) for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")}
