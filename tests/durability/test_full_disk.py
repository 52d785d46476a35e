"""The disk under the service, or under jobs' files, really fills up. It is a small one, in a namespace of its own."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.durability.evidence import broken_chains, lines, reaches
from tests.harness.messages_api import MessagesApi, call, say
from tests.harness.service import Service, eventually

MEGABYTES = 300


@pytest.mark.soak
@pytest.mark.timeout(600)
@pytest.mark.parametrize("holding", ["everything", "files"])
def test_a_full_disk_corrupts_nothing_and_jobs_go_on_once_there_is_room(programs, tmp_path, holding):
    user = ["--unshare-user", "--uid", "1000", "--gid", "1000"]
    disk = ["--size", str(MEGABYTES << 20), "--tmpfs", tmp_path / "disk"]
    inside = [sys.executable, "-m", "tests.durability.test_full_disk", tmp_path, holding]
    subprocess.run([programs.bwrap, "--dev-bind", "/", "/", *user, *disk, *inside], check=True)


def fill_and_free(service, model, disk):
    filler, finishing = disk / "filler", False
    (workspace := disk / "workspace").mkdir()

    def reply(request):
        return say("done") if finishing else call("bash", command=f"echo {request.turn + 1} | tee -a effects")

    job = service.submit(model.script(reply, keep=False), workspace=workspace, budget={"cycles": 10**6, "usd": 100})
    eventually(lambda: len(lines(service.job(job))) > 5)
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))

    def refusal():
        answer = service.http.post("/v1/jobs", json={"goal": f"{model.script().goal} {'x' * 50_000}"})
        assert answer.status_code in (201, 503), answer.text
        return answer.status_code == 503 and answer.json()["detail"]

    if service.home.is_relative_to(disk):
        eventually(refusal, 120)
    else:
        assert "No space left" in reaches(service, job, "blocked", "stuck")["detail"]
    filler.unlink()
    before = len(lines(eventually(lambda: service.job(job))))

    def goes_on():
        if (found := service.job(job))["status"] == "blocked":
            assert "No space left" in found["detail"]
            service.order(job, "resume")
        return len(lines(found)) > before + 5

    eventually(goes_on, 120)
    finishing = True
    written = lines(reaches(service, job, "done"))
    assert len(set(written)) == len(written)
    assert not broken_chains(service, [found["id"] for found in service.get("/v1/jobs")["items"]])


def main(folder, holding):
    disk = folder / "disk"
    with MessagesApi() as model:
        keys = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key}
        with Service(disk if holding == "everything" else folder, **keys) as service:
            if holding == "files":
                (disk / "jobs").mkdir()
                (service.home / "jobs").symlink_to(disk / "jobs")
            try:
                fill_and_free(service.start(), model, disk)
            except BaseException:
                print(service.logs())
                raise


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
