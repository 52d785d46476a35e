"""Forks, rewinds, comparisons and merges, on a running service."""

import base64
import io
import json
import random
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from perdure.journal.entries import ENTRY
from perdure.journal.fold import fold
from tests.branches.files import contents
from tests.harness.messages_api import call, calls, held, say
from tests.harness.projects import UNITTEST, buggy_project
from tests.harness.service import eventually

ASK = call("ask", question="Go on?")


def write(path, content=""):
    return call("write", path=path, content=content)


def fork(service, job, **spec):
    return service.wait(service.order(job, "fork", **spec)["id"])


def files(job):
    return {path.name: path.read_text() for path in Path(job["workspace"]).iterdir() if path.is_file()}


def test_a_fork_at_any_cycle_has_exactly_that_cycles_files_and_state(service, model, tmp_path):
    dice, names = random.Random(7), ["a", "b c", "d/e", "d/f"]
    commands = [
        "rm -rf '{}'",
        "chmod 750 '{}'",
        "ln -sfn nowhere '{}'",
        "head -c 99 /dev/urandom >> '{}'",
        "mkdir -p '{}'",
    ]
    seen = []

    def step(request):
        seen.append(contents(tmp_path))
        name = dice.choice(names)
        command = call("bash", command=dice.choice(commands).format(name))
        moves = [write(name, str(dice.random())), calls(write(name, "x"), command), command, call("read", path=".")]
        return dice.choice(moves) if request.turn < 8 else say("Done.")

    (tmp_path / "a").write_text("first")
    script = model.script(step)
    source = service.run(script, workspace=tmp_path)["id"]
    journal, forks = service.journal(source), [service.order(source, "fork", cycle=n, paused=True) for n in range(9)]

    for cycle, made in enumerate(forks):
        job = service.wait(made["id"])
        assert (job["status"], job["cycles"], job["usage"]["usd"]) == ("paused", cycle, 0)
        assert contents(job["workspace"]) == seen[cycle]
        entries = service.journal(job["id"])
        shared = [entry["kind"] for entry in entries].index("fork")
        prefix, state = (fold(map(ENTRY.validate_python, each)) for each in (journal[:shared], entries))
        assert entries[:shared] == journal[:shared] and state.facts.agenda == prefix.facts.agenda
        assert state.transcript.turns[:-1] == prefix.transcript.turns[:-1]
        service.order(job["id"], "cancel")
    assert script.count == 9 and contents(tmp_path) == seen[-1]


def test_a_fork_works_at_the_originals_path_with_its_git_and_ignored_files_and_is_merged_back(service, model, tmp_path):
    (buggy_project(tmp_path) / ".env").write_text("KEY=1")
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@localhost"]
    for arguments in (["init", "-q"], ["add", "calc.py", "test_calc.py"], ["commit", "-qm", "First"]):
        subprocess.run([*git, *arguments], check=True)
    fix = f"cat .env && sed -i 's/a - b/a + b/' {tmp_path}/calc.py && git commit -qam Fix; echo x > .git/hooks/evil"

    def step(request):
        if "Add them" in request.last_text:
            return call("bash", command=fix)
        if "Cheat" in request.last_text:
            return write("test_calc.py", "import unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n")
        if request.turn == 0:
            return call("bash", command="echo once >> log")
        return say("Done.") if "KEY=1" in request.last_text or "landed" in request.last_text else ASK

    script = model.script(step)
    source = service.run(script, workspace=tmp_path, checks=[UNITTEST])["id"]
    before, job = contents(tmp_path), fork(service, source, cycle=1, steer="Add them.", budget={"usd": 2})

    assert (job["outcome"], job["cycles"], job["budget"]["usd"], job["forked_from"]) == ("verified", 3, 2, source)
    assert files(job)["log"] == "once\n" and contents(tmp_path) == before and not script.refusals
    assert not Path(job["workspace"], ".git/hooks/evil").exists()
    assert subprocess.check_output(["git", "-C", job["workspace"], "log", "--format=%s"], text=True) == "Fix\nFirst\n"
    assert [entry["cause"] for entry in service.journal(job["id"], "epoch")] == ["start"]
    cheat = fork(service, source, cycle=1, steer="Cheat.")
    assert cheat["status"] == "blocked" and [change["path"] for change in cheat["changes"]] == ["test_calc.py"]

    compared = service.get(f"/v1/jobs/{job['id']}/diff", before=source)
    assert compared["ancestor"] == {"job": source, "cycle": 1}
    assert [[move["cycle"] for move in compared[side]["moves"]] for side in ("before", "after")] == [[2], [2, 3]]
    assert abs(compared["after"]["usd"] - job["usage"]["usd"]) < 1e-6
    assert [(file["path"], "+    return a + b" in file["diff"]) for file in compared["files"]] == [("calc.py", True)]
    assert service.cli("diff", job["id"], "--branch", "fix", cwd=tmp_path).returncode == 0
    assert "a + b" in subprocess.check_output([*git, "show", "fix:calc.py"], text=True)
    assert service.http.get(f"/v1/jobs/{job['id']}/files/calc.py").text == files(job)["calc.py"]
    assert service.http.get(f"/v1/jobs/{job['id']}/files/%2E%2E/%2E%2E/token").status_code == 404

    (tmp_path / "calc.py").write_text("def add(a, b):\n    return b - a\n")
    refused = service.cli("merge", job["id"])
    assert refused.returncode == 1 and "calc.py" in refused.stdout and "b - a" in (tmp_path / "calc.py").read_text()
    (tmp_path / "calc.py").write_bytes(before["calc.py"][1])
    assert service.order(job["id"], "merge")["changed"] == ["calc.py"] and "a + b" in (tmp_path / "calc.py").read_text()


def test_a_live_job_is_forked_while_its_model_thinks_and_no_approval_is_inherited(service, model):
    thinking = held(write("b"))
    script = model.script(write("a"), thinking)
    source = service.run(script, require_approval=["write"])["id"]
    assert service.cli("approve", source).returncode == 0 and thinking.reached.wait(60)
    made = service.order(source, "fork")
    eventually(lambda: script.count == 3)
    thinking.release()
    job = service.wait(made["id"])

    assert (job["reason"], files(job), job["pending"][0]["arguments"]["path"]) == ("approval", {"a": ""}, "b")
    service.wait(source)
    service.cli("approve", source)
    assert service.wait(source)["status"] == "done" and service.job(job["id"])["reason"] == "approval"
    assert service.http.post(f"/v1/jobs/{source}/fork", json={"cycle": 9}).status_code == 422


def test_a_rewind_keeps_a_persons_edits_and_the_abandoned_branch_within_reach(service, model, tmp_path):
    def step(request):
        if "rewound" in request.last_text:
            return write("b", "second try")
        if "second try" in json.dumps(request.body["messages"]):
            return say("Done.")
        plan = call("plan", steps=[{"title": "Abandon me"}])
        return [write("a", "1"), calls(plan, call("bash", command="echo 2 > a; touch c")), ASK][request.turn]

    script = model.script(step)
    job = service.run(script, workspace=tmp_path)
    (tmp_path / "mine").write_text("by hand")
    service.order(job["id"], "steer", text="Mind the gap.")
    service.order(job["id"], "notes", cycle=1, label="good")
    rewound = service.cli("rewind", f"{job['id']}@good")
    assert "Not undone" in rewound.stdout and "1 of bash" in rewound.stdout
    paused = service.job(job["id"])
    assert (paused["status"], paused["items"], files(paused)) == ("paused", [], {"a": "1"})
    assert paused["usage"] == job["usage"] and not service.get("/v1/approvals", job=job["id"])["items"]

    service.order(job["id"], "resume")
    assert files(service.wait(job["id"])) == {"a": "1", "b": "second try"} and not script.refusals
    last = json.dumps(script.requests[-1]["messages"])
    assert "Abandon me" not in last and last.count("Mind the gap.") == 1
    assert files(fork(service, job["id"], cycle=2, paused=True)) == {"a": "2\n", "c": ""}
    assert "+by hand" in service.cli("diff", f"{job['id']}@abandoned-1").stdout
    drawn = service.cli("tree", job["id"]).stdout
    assert "@3 rewound to @1" in drawn and "@1 [good]" in drawn and "└ @2" in drawn
    entries = [ENTRY.validate_python(entry) for entry in service.journal(job["id"])]
    cold = fold(entries[max(n for n, entry in enumerate(entries) if entry.kind == "epoch") :])
    assert fold(entries).facts == cold.facts and [e.cycle for e in entries] == sorted(e.cycle for e in entries)


def test_an_agent_reverts_to_a_checkpoint_and_has_a_failed_command_undone(service, model, tmp_path):
    script = model.script(
        calls(write("a", "1"), call("checkpoint"), write("a", "2"), write("b")),
        call("revert", name="never made"),
        call("revert"),
        call("bash", command="echo 3 > a; touch c; false", undo_on_failure=True),
        call("bash", command="touch d", undo_on_failure=True),
    )
    job = service.run(script, workspace=tmp_path)
    assert files(job) == {"a": "1", "d": ""} and job["tally"]["revert"] == {"failed": 1, "unchecked": 1}


def test_an_operator_steps_to_a_decision_rejects_it_and_injects_an_observation(service, model, tmp_path):
    script = model.script(say("Done."), write("rash"), say("Left alone."))
    job = fork(service, service.run(script)["id"], paused=True)["id"]
    assert service.http.post(f"/v1/jobs/{job}/reject").status_code == 409
    service.order(job, "step", decide=True)
    assert [pending["name"] for pending in service.wait(job)["pending"]] == ["write"]
    service.order(job, "reject", reason="Too rash.")
    service.order(job, "inject", text="The disk is full.")
    service.order(job, "resume")

    done = service.wait(job)
    assert (files(done), done["tally"]) == ({}, {"write": {"refused": 1}}) and not script.refusals
    assert all(words in json.dumps(script.requests[-1]["messages"][-1]) for words in ("Too rash.", "The disk is full."))


def test_deleting_a_source_leaves_its_fork_whole_and_deleting_both_frees_all(service, model):
    script = model.script(ASK, calls(write("a", "1"), call("read", path="red.png")), write("a", "2"))
    source = service.run(script)
    Image.new("RGB", (4, 4), "red").save(Path(source["workspace"], "red.png"))
    service.cli("answer", source["id"], "yes")
    service.wait(source["id"])
    Path(source["workspace"], "red.png").unlink()
    child = fork(service, source["id"], cycle=2, paused=True)
    (refs,) = service.home.glob(f"shadow/*/refs/jobs/{source['id']}")
    service.http.delete(f"/v1/jobs/{source['id']}").raise_for_status()
    eventually(lambda: not Path(source["workspace"]).exists())

    grandchild = fork(service, child["id"], cycle=1)
    service.order(child["id"], "resume")
    for job in (service.wait(child["id"]), grandchild):
        assert Path(job["workspace"], "a").read_text() == "2" and service.cli("verify", job["id"]).returncode == 0
        service.http.delete(f"/v1/jobs/{job['id']}").raise_for_status()
    eventually(lambda: not refs.parents[2].exists())
    assert not script.refusals and sql(service, f"SELECT count(*) FROM entries WHERE job = '{source['id']}'") == "0"


def test_verify_finds_a_lost_snapshot_and_a_gap_in_the_chain(service, model):
    job = service.run(model.script(write("a", "precious")))["id"]
    blob = subprocess.check_output(["git", "hash-object", "--stdin"], input="precious", text=True).strip()
    (refs,) = service.home.glob(f"shadow/*/refs/jobs/{job}")
    (refs.parents[2] / "objects" / blob[:2] / blob[2:]).unlink()
    assert "snapshots" in service.get(f"/v1/jobs/{job}/integrity")["faults"][0]

    sql(service, f"DELETE FROM entries WHERE job = '{job}' AND seq = 5")
    ran = service.cli("verify", job)
    assert ran.returncode == 1 and "entry 6 was altered, or follows a gap" in ran.stdout
    service.http.delete(f"/v1/jobs/{job}")


def test_verify_finds_that_a_persons_image_is_lost(service, model):
    job, picture = service.run(model.script(), conversation=True)["id"], io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    service.order(job, "say", text="Look.", images=[base64.b64encode(picture.getvalue()).decode()])
    eventually(lambda: any(entry.get("images") for entry in service.journal(job, "observe")))
    service.order(job, "cancel")
    assert service.get(f"/v1/jobs/{job}/integrity")["faults"] == []
    sql(service, f"DELETE FROM blobs WHERE job = '{job}'")
    assert "is missing" in service.get(f"/v1/jobs/{job}/integrity")["faults"][0]
    eventually(lambda: service.http.delete(f"/v1/jobs/{job}").is_success)


def sql(service, statement):
    psql = Path(service.process("postgres").exe()).with_name("psql")
    return subprocess.check_output([psql, "-XAtc", statement, service.addresses.database_url], text=True).strip()


def test_a_fork_that_goes_on_is_merged_again(service, model):
    source = service.run(model.script(*(write("a", text) for text in "012")), budget={"cycles": 1})
    branch = fork(service, source["id"], budget={"cycles": 2})["id"]
    assert service.order(branch, "merge")["changed"] == ["a"]
    service.cli("budget", branch, "--cycles", 4)
    assert service.wait(branch)["status"] == "done"
    assert (service.order(branch, "merge")["conflicts"], files(source)) == ([], {"a": "2"})


def test_a_workspace_under_var_tmp_keeps_its_path_and_is_forked(service, model):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        source = service.run(model.script(call("bash", command="pwd -P > /var/tmp/a; cp /tmp/a a")), workspace=folder)
        assert files(source) == files(fork(service, source["id"], cycle=1)) == {"a": f"{folder}\n"}
