"""A job from its goal to its verdict."""

import base64
import io
import json
import subprocess
import sys

from PIL import Image

from perdure.journal.chain import ROOT
from tests.harness.messages_api import call, calls, cut_off, say
from tests.harness.projects import UNITTEST, buggy_project
from tests.harness.service import eventually

PHASES = ["observe", "recall", "ground", "decide", "act", "judge", "reflect", "pulse"]


def test_a_false_claim_is_sent_back_with_the_checks_output_and_only_a_fix_is_verified(service, model, tmp_path):
    script = model.script(say("Done!"), call("edit", path="calc.py", old="a - b", new="a + b"), say("Now fixed."))
    job = service.run(script, workspace=buggy_project(tmp_path), checks=[UNITTEST])

    assert (job["status"], job["outcome"], job["result"], job["cycles"]) == ("done", "verified", "Now fixed.", 3)
    assert "AssertionError: -1 != 5" in json.dumps(script.requests[1]["messages"][-1])
    assert [check["passed"] for check in job["checks"]] == [True]
    assert job["tally"] == {"edit": {"landed": 1}}
    assert job["usage"]["usd"] > 0 and job["usage"]["cache_read_tokens"] > 0
    assert not script.refusals


def test_a_job_with_no_checks_is_never_called_verified(service, model):
    assert service.run(model.script(say("All verified, trust me.")))["outcome"] == "unverified"


def test_a_cycle_shows_its_eight_phases_in_a_journal_without_gaps(service, model):
    job = service.run(model.script(call("write", path="a", content="1")), checks=[{"kind": "file_exists", "path": "a"}])
    journal = service.journal(job["id"])

    assert [entry["kind"] for entry in journal if entry["cycle"] == 1 and entry["kind"] in PHASES] == PHASES
    assert [entry["seq"] for entry in journal] == list(range(1, job["entries"] + 1))
    assert len({entry["hash"] for entry in journal} - {ROOT.hex()}) == len(journal)


def test_parallel_calls_run_in_order_and_their_errors_go_to_the_model(service, model):
    script = model.script(
        calls(
            call("write", path="a", content="one"),
            call("read", path="missing"),
            call("teleport", to="mars"),
            call("read", file="a"),
            call("bash", command="cat a; exit 3"),
        )
    )
    job = service.run(script)

    verdicts = [entry["verdict"] for entry in service.journal(job["id"], "judge")]
    assert verdicts == ["landed", "failed", "refused", "refused", "failed"]
    assert "one\n[exit code 3]" in script.requests[1]["messages"][-1]["content"][4]["content"][0]["text"]
    assert job["status"] == "done" and not script.refusals


def test_a_reply_that_was_cut_off_runs_none_of_its_calls(service, model, tmp_path):
    script = model.script(cut_off(calls(call("write", path="a", content="1"), call("write", path="b", content="2"))))
    job = service.run(script, workspace=tmp_path)

    assert job["status"] == "done" and not list(tmp_path.iterdir())
    assert "cut off" in json.dumps(script.requests[1]["messages"][-1]) and not script.refusals


def test_no_text_in_a_goal_a_reply_or_an_output_can_stop_a_job(service, model):
    noise = r"printf 'a\0b\xff\xfe\xed\xa0\x80'; head -c 5000000 /dev/zero | tr '\0' x; echo THE END"
    script = model.script(
        calls(say("nul \x00 and half \ud83d"), call("write", path="a", content="\x00\ud83d")),
        call("bash", command=noise),
        say("\x00"),
    )
    body = json.dumps({"goal": f"{script.goal} \x00 \udc00"})
    created = service.http.post("/v1/jobs", content=body, headers={"Content-Type": "application/json"})
    job = service.wait(created.json()["id"])

    assert (job["status"], job["cycles"], script.refusals) == ("done", 3, [])
    output = service.journal(job["id"], "act")[1]["text"]
    assert len(output) < 50_000 and output.startswith("a") and "THE END" in output


def test_an_image_that_is_read_reaches_the_model(service, model, tmp_path):
    Image.new("RGB", (20, 10), "red").save(tmp_path / "red.png")
    script = model.script(call("read", path="red.png"))
    job = service.run(script, workspace=tmp_path)

    (result,) = script.requests[1]["messages"][-1]["content"]
    (sent,) = [block["source"]["data"] for block in result["content"] if block["type"] == "image"]
    assert Image.open(io.BytesIO(base64.b64decode(sent))).size == (20, 10)
    (image,) = service.journal(job["id"], "act")[0]["images"]
    assert service.http.get(f"/v1/jobs/{job['id']}/blobs/{image['blob']}").content == base64.b64decode(sent)


def test_a_server_started_by_one_command_answers_the_next_and_the_checks(service, model):
    get = f"{sys.executable} -c \"import urllib.request as u; u.urlopen('http://127.0.0.1:8123')\""
    script = model.script(
        call("bash", command=f"{sys.executable} -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>&1 &"),
        call("bash", command=f"until {get} 2>/dev/null; do sleep 0.1; done"),
    )
    assert service.run(script, checks=[get], path=sys.executable.rpartition("/")[0])["outcome"] == "verified"


def test_a_command_past_its_timeout_is_followed_by_wait_and_costs_no_model_call(service, model, tmp_path):
    slow = "until [ -e go ]; do sleep 0.1; done; echo built"
    script = model.script(call("bash", command=slow, timeout=0.1), call("wait"))
    job = service.submit(script, workspace=tmp_path)
    eventually(lambda: service.job(job)["reason"] == "command")
    (tmp_path / "go").touch()

    assert service.wait(job)["status"] == "done" and script.count == 3
    assert service.journal(job, "act")[1]["text"] == "built\n[exit code 0]"


def test_git_commit_works_in_the_sandbox(service, model, tmp_path):
    subprocess.run(["git", "init", "-q", buggy_project(tmp_path)], check=True)
    service.run(model.script(call("bash", command="git add -A && git commit -qm First")), workspace=tmp_path)
    assert subprocess.check_output(["git", "-C", tmp_path, "log", "--format=%s"], text=True) == "First\n"


def test_temporals_history_is_small_and_holds_nothing_but_the_shortened_goal(service, model, tmp_path):
    for number in range(60):
        (tmp_path / f"{number}.txt").write_text(f"MARKER file {number} " * 300)
    script = model.script(*(call("read", path=f"{number}.txt") for number in range(60)), say("MARKER result"))
    job = service.submit(f"{script.goal} {'and more ' * 20} MARKER", workspace=tmp_path, checks=["echo MARKER"])
    assert service.wait(job)["outcome"] == "verified"

    def history(workflow):
        shown = service.temporal("workflow", "show", "-w", workflow, "-o", "json").stdout
        return shown + "".join(base64.b64decode(data).decode(errors="replace") for data in _payloads(json.loads(shown)))

    eventually(lambda: "WORKFLOW_EXECUTION_COMPLETED" in history(f"job-{job}"))
    text = history(f"job-{job}")
    assert script.tag in text and len(text) < 200_000
    assert "MARKER" not in text + history("agent-default")
    listed = f"PerdureStatus = 'done' AND PerdureAgent = 'default' AND PerdureCycle = 61 AND WorkflowId = 'job-{job}'"
    eventually(lambda: job in service.temporal("workflow", "list", "--query", listed).stdout)


def _payloads(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key == "data" and isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            yield from _payloads(item)
