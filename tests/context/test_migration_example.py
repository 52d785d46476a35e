"""The weekend migration of examples/migration, through compactions, a spent quota and a restart."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.harness.messages_api import ModelCard, call, error, held, say
from tests.harness.projects import buggy_project
from tests.harness.service import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/migration"


def test_a_migration_keeps_its_steer_its_progress_and_its_manners(make_service, model, tmp_path):
    folder = Path(shutil.copytree(EXAMPLE, tmp_path / "migration"))
    (checkout := folder / "checkout").mkdir()
    (buggy_project(checkout) / "web.py").write_text("def get():\n    import requests\n")
    for number in range(60):
        (checkout / f"note{number}.txt").write_text(f"word {number} " * 1200)
    setup = "git init -qb main && git init -q --bare .remote && echo '.remote\nbuilt\n__pycache__' > .gitignore"
    subprocess.run(setup, shell=True, cwd=checkout, check=True)

    steered = held(call("bash", command="sed -i s/requests/httpx/ web.py && git add -A && git commit -qm Web"))
    moves = [
        call("plan", steps=[{"title": "Move web.py"}, {"title": "Make the tests pass"}]),
        steered,
        call("bash", command="until [ -e built ]; do sleep 0.1; done", timeout=0),
        call("wait"),
        *(call("read", path=f"note{number}.txt") for number in range(60)),
        error(402, "billing_error", message="Your credit balance is too low."),
        call("bash", command="sed -i 's/a - b/a + b/' calc.py && git commit -qam Tests"),
        call("bash", command="git push -q .remote main"),
    ]
    script = model.script(lambda request: moves.pop(0) if moves and request.has_tools else say("Migrated."), keep=False)
    model.models["claude-small-5-0"] = ModelCard(24_000)
    service = make_service(PERDURE_MODEL="claude-small-5-0")
    assert service.cli("agent", "set", "migrator", "-f", "agent.toml", cwd=folder).returncode == 0
    (folder / "job.toml").write_text(
        (folder / "job.toml").read_text().replace("Move every", f"{script.tag} Move every")
    )
    job = service.cli("run", "job.toml", "--detach", cwd=folder).stdout.strip()

    assert steered.reached.wait(60)
    service.order(job, "steer", text="Keep the public API.")
    steered.release()
    eventually(lambda: service.job(job)["reason"] == "command")
    assert script.count == 4
    (checkout / "built").touch()
    blocked = service.wait(job)
    assert blocked["reason"] == "provider" and blocked["wakes_at"]

    service.stop()
    service.start()
    eventually(lambda: service.job(job)["reason"] == "approval")
    assert not (checkout / ".remote/refs/heads/main").exists() and service.cli("approve", job).returncode == 0
    done = service.wait(job)
    assert (done["outcome"], done["changes"], done["items"][0]["status"]) == ("verified", [], "passed")
    assert (checkout / ".remote/refs/heads/main").exists() and len(service.journal(job, "epoch")) > 10
    assert "Keep the public API." in json.dumps(script.requests[-1]["messages"]) and not script.refusals
    assert "+    import httpx" in service.cli("diff", job).stdout
