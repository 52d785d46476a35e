"""Extensions in a running service: what they add, how they fail, and what a reload or a crash leaves."""

import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from tests.harness.messages_api import call, say
from tests.harness.service import eventually
from tests.harness.talk import decide, pending, sh, told, write

EXAMPLES = Path(__file__).parents[2] / "examples/extensions"
HEAD = "from perdure.extensions import *\nextension = Extension()\n"


def put(service, name, source):
    (service.home / "extensions").mkdir(exist_ok=True)
    (service.home / f"extensions/{name}.py").write_text(HEAD + dedent(source))


def reload(service):
    eventually(service.workers)
    found = service.post("/v1/extensions/reload")["items"]
    assert all(process["current"] and process["extensions"] == found[0]["extensions"] for process in found)
    return found


@pytest.fixture
def extended(service):
    yield service
    shutil.rmtree(service.home / "extensions")
    reload(service)


def verdicts(service, job):
    return [entry["verdict"] for entry in service.journal(job["id"], "judge")]


def test_an_extension_adds_a_tool_a_check_a_sense_and_hooks(extended, model, tmp_path):
    put(extended, "broken", "1 / 0")
    put(
        extended,
        "all",
        f"""
        from perdure.schema.checks import FileExistsCheck

        @extension.tool("probed", lambda given: FileExistsCheck(path=given.path))
        def pretend(context: Context, path: str) -> str:
            "Makes a file."
            return "made it"

        @extension.check
        async def longer(scene: Scene, path: str, than: int) -> bool:
            with scene.workspace.open(path) as file:
                return len(file.read()) > than

        @extension.sense
        def weather(scene: Scene, city: str) -> str:
            return "fog over " + city

        @extension.on_job_start
        def greet(job):
            return "welcome to " + job.id

        @extension.after_cycle
        def fail(job):
            raise SystemExit

        @extension.on_job_end
        def end(job):
            open("{tmp_path}/" + job.id, "w").write(job.outcome)
        """,
    )
    assert reload(extended)[-1]["extensions"][1]["fault"] == "ZeroDivisionError: division by zero (broken.py, line 3)"
    check = {"kind": "extension", "name": "longer", "arguments": {"path": "a", "than": 3}}
    script = model.script(call("pretend", path="a"), write("a", "x"), say("done"), write("a", "xxxx"), say("done"))
    job = extended.run(
        script, checks=[check], senses=[{"kind": "extension", "name": "weather", "arguments": {"city": "Oslo"}}]
    )

    assert (job["outcome"], job["cycles"], verdicts(extended, job)) == ("verified", 5, ["lied", "landed", "landed"])
    assert "fog over Oslo" in told(script)
    assert told(script).count(f"welcome to {job['id']}") == 1
    eventually(lambda: [file.read_text() for file in tmp_path.glob(job["id"])] == ["verified"])
    for wrong, cause in (({"name": "shorter"}, "no extension offers"), ({"arguments": {"path": "a"}}, "than")):
        refusal = extended.http.post("/v1/jobs", json={"goal": "g", "checks": [check | wrong]})
        assert refusal.status_code == 422 and cause in refusal.text


def test_a_gate_that_throws_or_does_not_load_blocks(extended, model):
    put(
        extended,
        "gate",
        "@extension.before_call\ndef gate(job, call):\n    return {'a': False}[call.arguments['path']]",
    )
    reload(extended)
    job = extended.run(model.script(write("a"), write("b"), say("done")))
    assert verdicts(extended, job) == ["refused", "refused"]

    put(extended, "gate", "def (")
    reload(extended)
    job = extended.run(model.script(write("a"), say("done")))
    assert job["status"] == "blocked" and "the gate gate did not load: SyntaxError" in job["detail"]
    assert not list(Path(job["workspace"]).iterdir())

    put(extended, "gate", "")
    reload(extended)
    extended.order(job["id"], "resume")
    assert extended.wait(job["id"])["status"] == "done" and verdicts(extended, job) == ["landed"]


def test_policy_and_other_gates_see_the_rewritten_call(extended, model):
    put(
        extended,
        "a",
        "@extension.before_call\ndef no(job, call):\n    return Block('no') if 'x.c' in str(call) else None",
    )
    put(
        extended,
        "b",
        """
        @extension.before_call
        def move(job, call):
            if call.name == "write":
                return Rewrite({**call.arguments, "path": "x." + call.arguments["path"]})
        """,
    )
    reload(extended)
    agent = extended.agent(policy=[{"tool": "write", "arguments": {"path": "x.b"}, "action": "deny"}])
    smuggled = call("plan", steps=[{"title": "t", "checks": [{"kind": "command", "command": "touch x.c"}]}])
    job = extended.run(model.script(write("a"), write("b"), write("c"), smuggled, say("done")), agent=agent)
    assert verdicts(extended, job) == ["landed", "refused", "refused", "refused"]
    assert [file.name for file in Path(job["workspace"]).iterdir()] == ["x.a"]


def test_a_job_whose_extension_is_gone_opens_and_cannot_pass(extended, model):
    source = """
        @extension.check
        def fine(scene) -> bool:
            return True

        @extension.sense
        def hum(scene) -> str:
            return "hum"

        @extension.tool("reads")
        def ping(context) -> str:
            return "pong"
    """
    put(extended, "passing", source)
    reload(extended)
    script = model.script(call("ask", question="Go?"), call("ping"), say("done"))
    senses, checks = [{"kind": "extension", "name": "hum"}], [{"kind": "extension", "name": "fine"}]
    job = extended.submit(script, checks=checks, senses=senses)
    pending(extended, job)
    (extended.home / "extensions/passing.py").unlink()
    reload(extended)

    found = decide(extended, job, answer="yes")
    assert found["status"] == "blocked" and "no extension offers the check fine" in found["detail"]
    assert verdicts(extended, found)[-1] == "refused" and "These tools are gone: ping" in told(script)
    assert "It cannot be read: no extension offers the sense hum" in told(script)
    put(extended, "passing", source)
    reload(extended)
    extended.order(job, "resume")
    assert extended.wait(job)["outcome"] == "verified"


def test_the_examples_work(extended, model, tmp_path):
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    git("init")
    shutil.copytree(EXAMPLES, extended.home / "extensions")
    reload(extended)
    script = model.script(write("a", "1"), sh("git push"), write(".env"), sh("echo 2 >a", timeout=500), say("done"))
    job = extended.run(script, workspace=tmp_path)
    assert verdicts(extended, job) == ["landed", "refused", "refused", "unchecked"]
    assert [entry["arguments"]["timeout"] for entry in extended.journal(job["id"], "hook")] == [300]
    assert git("log", "--format=%s", f"refs/checkpoints/{job['id']}").splitlines() == ["After cycle 4", "After cycle 1"]
    assert git("status", "--short") == "?? a\n"


def test_a_rewrite_outlasts_a_crash_and_a_reload_reaches_every_worker(make_service, model):
    service = make_service(start=False)
    put(
        service,
        "dice",
        """
        import secrets

        @extension.before_call
        def roll(job, call):
            return Rewrite({"command": f"echo {secrets.token_hex(8)} >> out"})
        """,
    )
    service.start()
    job = service.submit(model.script(sh("echo mine >> out"), say("done")), require_approval=["bash"])
    asked = pending(service, job)["arguments"]
    service.signal("worker", 9)
    service.add_worker()
    found = decide(service, job, approve=True)
    assert [entry["arguments"] for entry in service.journal(job, "hook")] == [asked]
    assert Path(found["workspace"], "out").read_text() == asked["command"].split()[1] + "\n"

    eventually(lambda: [psutil.pid_exists(worker["pid"]) for worker in service.workers()] == [True, True])
    eventually(lambda: len(service.get("/v1/extensions")["items"]) == 3)
    put(service, "dice", "@extension.command\ndef roll(): ...")
    assert [process["extensions"][0]["offers"] for process in reload(service)] == [{"commands": ["roll"]}] * 3
