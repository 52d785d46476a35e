"""From nothing to a first job: the install with empty caches, and the first start, which fetches the programs."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.paths import show, timed
from workers.embedded.ports import free_port


def megabytes(folder):
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])


def main(root):
    places = {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "XDG_CACHE_HOME": "cache", "PERDURE_HOME": "home"}
    env = os.environ | {name: str(root / place) for name, place in places.items()} | {"PERDURE_PORT": str(free_port())}
    run = partial(subprocess.run, env=env, check=True, capture_output=True)
    uv, perdure = Path(sys.executable).with_name("uv"), root / "bin/perdure"
    install = [uv, "tool", "install", "--compile-bytecode", "--python", sys.executable, Path(__file__).parents[1]]
    show("uv tool install", timed(run, install) / 1000, "s")
    show("its size", megabytes(root / "tools"), "MB")
    (script := root / "script.yaml").write_text("- text: Done.\n")
    job = [perdure, "run", "--fresh", "--model", f"scripted:{script}", "Say so."]
    try:
        show("the first job, which fetches Postgres, Temporal and bubblewrap", timed(run, job) / 1000, "s")
        show("their size", megabytes(root / "cache/perdure"), "MB")
        run([perdure, "down"])
        show("a later job, which must start the service", timed(run, job) / 1000, "s")
    finally:
        run([perdure, "down"], check=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
