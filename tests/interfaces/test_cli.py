"""The `perdure` command."""

import json
import subprocess
import sys

import pytest

from tests.harness.messages_api import call, say
from tests.harness.projects import UNITTEST, buggy_project
from tests.harness.receiver import Receiver
from tests.harness.service import eventually


def test_run_works_in_this_folder_and_shows_its_progress(service, model, tmp_path):
    (buggy_project(tmp_path) / "api.py").write_text("raise SystemExit('shadowed')")
    fix = call("edit", path="calc.py", old="a - b", new="a + b")
    script = model.script(say("Done\x1b]0;title\x07!"), fix, say("Fixed\x1b[2J."))
    ran = service.cli("run", script.goal, "--check", UNITTEST, cwd=tmp_path)

    assert ran.returncode == 0 and "Fixed" in ran.stdout
    assert all(words in ran.stderr for words in ("check 1 failed", "sent back", "edit calc.py", "done: verified"))
    assert "\x1b" not in ran.stdout + ran.stderr


def test_progress_shows_what_a_call_was_given_and_counts_in_the_singular(service, model):
    script = model.script(call("call_tool", name="ask", arguments={"question": "Which?", "options": ["a", "b"]}))
    ran = service.cli("run", script.goal, "--fresh")
    assert 'ask question="Which?" options=["a", "b"]' in ran.stderr and "(1 cycle, " in ran.stderr


def test_exit_codes_tell_how_the_job_stands(service, model):
    script = model.script(call("read", path="."), call("ask", question="Which?"), call("ask", question="Sure?"))
    ran = service.cli("run", script.goal, "--fresh", "--cycles=1", "--json")
    job = json.loads(ran.stdout)["id"]
    assert (ran.returncode, ran.stderr) == (3, "")

    assert service.cli("budget", job, "--cycles=9", "--watch").returncode == 2
    assert "is cancelled" in service.cli("cancel", job).stdout
    assert service.cli("watch", job).returncode == 1
    assert job in service.cli("jobs", "--status=cancelled").stdout
    assert json.loads(service.cli("show", job, "--json").stdout)["cycles"] == 2


@pytest.mark.parametrize("arguments", [["run"], ["run", "x", "--usd=-1"], ["frobnicate"], ["jobs", "--status=odd"]])
def test_wrong_usage_exits_with_64_and_no_traceback(service, arguments):
    ran = service.cli(*arguments)
    assert ran.returncode == 64 and "Traceback" not in ran.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("job.toml", 'goal = "GOAL"\nworkspace = "work"\n\n[[checks]]\nkind = "file_exists"\npath = "a"\n'),
        ("JOB.YML", "goal: GOAL\nworkspace: work\nchecks:\n  - {kind: file_exists, path: a}\n"),
        ("job.json", '{"goal": "GOAL", "workspace": "work",\n"checks": [{"kind": "file_exists", "path": "a"}]}'),
    ],
)
def test_a_job_file_is_read_as_windows_saves_it(service, model, tmp_path, name, text):
    (tmp_path / "work").mkdir()
    script = model.script(call("write", path="a", content=""))
    (tmp_path / name).write_text(text.replace("GOAL", script.goal), "utf-8-sig", newline="\r\n")
    job = json.loads(service.cli("run", tmp_path / name, "--json").stdout)
    assert (job["outcome"], job["workspace"]) == ("verified", str(tmp_path / "work"))


def test_help_imports_nothing_heavy():
    probe = "import sys, perdure_cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", probe], text=True).split())
    assert not loaded & {"pydantic", "httpx", "temporalio", "anthropic", "asyncpg", "fastapi", "rich.console"}


def test_the_shell_can_complete_commands(service):
    asking = {"_PERDURE_COMPLETE": "complete_bash", "COMP_WORDS": "perdure res", "COMP_CWORD": 1}
    assert "resume" in service.cli(env=asking).stdout.split()


def test_a_result_beyond_the_terminals_encoding_does_not_fail_the_run(service, model, tmp_path):
    ran = service.cli("run", model.script(say("Done ✓")).goal, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert ran.returncode == 0 and "Done \\u2713" in ran.stdout


def test_listing_jobs_imports_only_what_it_uses(service):
    listed = service.cli("jobs", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in listed.stderr.splitlines()}
    assert listed.returncode == 0 and "perdure.schema.jobs" in imported
    assert not imported & {"rich", "click", "yaml", "perdure.journal.entries", "perdure.schema.agents"}


def test_setting_an_agents_dollars_keeps_its_limit_of_tokens(service):
    agent = service.agent(budget={"usd": 5, "tokens": 1000})
    assert service.cli("agent", "set", agent, "--daily-usd", 7).returncode == 0
    assert service.get(f"/v1/agents/{agent}")["budget"] == {"usd": 7, "tokens": 1000}


def test_status_never_sends_the_homes_token_to_another_service(service):
    with Receiver() as other:
        asked = service.cli("status", env={"PERDURE_URL": other.url})
    assert asked.returncode == 1 and "set PERDURE_TOKEN" in asked.stderr


def test_piped_text_may_have_a_bom_but_must_be_utf8(service):
    assert json.loads(service.cli("query", "-", "--json", input="\ufeffSELECT 1\r\n").stdout)["rows"] == [[1]]
    line = [sys.executable, "-m", "perdure_cli", "secret", "set", "LATIN"]
    refused = subprocess.run(line, input="contraseña".encode("latin-1"), env=service.env, capture_output=True)
    assert refused.returncode == 64 and b"not UTF-8" in refused.stderr


def test_approving_by_a_jobs_id_never_guesses_among_several_requests(service, model):
    tag = model.script(call("bash", command="true")).tag
    team = {"strategy": "parallel", "members": [service.agent(persona=tag) for _ in range(2)]}
    job = service.post("/v1/teams", team | {"job": {"goal": "Look", "require_approval": ["bash"]}})["id"]
    eventually(lambda: len(service.get("/v1/approvals", job=job)["items"]) == 2)
    refused = service.cli("approve", job)
    service.order(job, "cancel")
    assert refused.returncode == 1 and refused.stderr.count("ap_") == 2
