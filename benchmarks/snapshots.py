"""What a snapshot costs in a workspace of 20,000 files."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from perdure.workspace.runner.shadow.git import Repository
from perdure.workspace.runner.shadow.taking import Shadow
from perdure.workspace.snapshots import GIT

FILES = 20_000


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, repository = Path(folder, "work"), Repository(GIT, Path(folder, "shadow"))
        for number in range(FILES):
            file = root / f"package{number % 40}/module{number % 1000}/file{number}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"value = {number}\n" * 100)
        (root / ".gitignore").write_text("*.log\n")
        shadow = Shadow(repository, root, "first")
        print(f"a folder's first snapshot  {milliseconds(shadow.take):7.0f} ms")
        print(f"a later job's first        {milliseconds(lambda: Shadow(repository, root, 'later').take()):7.0f} ms")
        times = []
        for number in range(21):
            file.write_text(str(number))
            times.append(milliseconds(shadow.take))
        print(f"after a change of one file {statistics.median(times):7.0f} ms")


if __name__ == "__main__":
    main()
