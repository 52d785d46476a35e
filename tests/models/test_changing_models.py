"""A job that changes its model, by a person's word or in an outage, and one that hands work to another program."""

import json
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from perdure.control import fallback
from perdure.journal.entries import Fallback
from perdure.run import now
from tests.harness.messages_api import call, calls, error, held, say
from tests.harness.openai_api import OpenAIApi
from tests.harness.service import Service, eventually

APPEND = call("bash", command="echo line >> log")
HOSTILE = "--version; $(touch pwned) `touch pwned` ' \" \n touch pwned"


@pytest.fixture(scope="module")
def other():
    with OpenAIApi() as api:
        yield api


@pytest.fixture(scope="module")
def own(tmp_path_factory, model, other):
    endpoints = {"lab": {"url": other.url, "key": other.key}, "keyless": {"url": other.url}}
    env = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key, "PERDURE_ENDPOINTS": json.dumps(endpoints)}
    with Service(tmp_path_factory.mktemp("service"), **env) as service:
        yield service.start()


def epochs(service, job):
    return [entry["model"] for entry in service.journal(job, "epoch")]


def test_an_outage_moves_the_work_to_the_first_fallback_that_answers(own, model, other, tmp_path):
    first = model.script(APPEND, error(529, "overloaded_error", retry_after=3600))
    second = other.script(None, say(f"Finished. {other.key}"), tag=first.tag)
    job = own.run(first, workspace=tmp_path, agent=own.agent(fallback=["keyless:small", "lab:small"]))

    assert (job["status"], job["model"], (tmp_path / "log").read_text()) == ("done", "lab:small", "line\n")
    assert epochs(own, job["id"]) == ["claude-sonnet-5-6", "keyless:small", "lab:small"]
    assert "echo line" in str(second.requests[0]) and not second.refusals and other.key not in job["result"]


def test_when_every_model_is_out_the_job_waits_and_begins_again_with_its_own(own, model):
    script = model.script(error(529, "overloaded_error", retry_after=3600))
    job = own.submit(script, fallback=["keyless:small"])
    eventually(lambda: epochs(own, job)[:3] == ["claude-sonnet-5-6", "keyless:small", "claude-sonnet-5-6"])
    own.order(job, "cancel")
    assert "blocked" not in [entry["status"] for entry in own.journal(job, "status")]


def test_the_jobs_own_model_is_tried_again_after_a_while():
    for minutes, expected in ((1, []), (11, ["own"])):
        away, added = Fallback(model="other", instead_of="own", cause="", at=now() - timedelta(minutes=minutes)), []
        fallback.come_back(SimpleNamespace(facts=SimpleNamespace(fallback=away), add=added.append))
        assert [entry.model for entry in added] == expected


def test_a_person_changes_the_model_of_a_job_that_waits_on_its_provider(own, model, other, tmp_path):
    first = model.script(APPEND, error(429, "rate_limit_error", retry_after=3600), say("Back."))
    pause = held(error(500))
    other.script(None, call("read", path="log"), pause, tag=first.tag)
    job = own.submit(first, workspace=tmp_path)
    eventually(lambda: own.job(job)["reason"] == "provider")
    assert own.http.post(f"/v1/jobs/{job}/model", json={"model": "labb:small"}).status_code == 422

    assert own.cli("model", job, "lab:thinker-less").returncode == 0
    eventually(pause.reached.is_set)
    own.order(job, "model", model="claude-haiku-5-5")
    pause.release()
    assert own.wait(job)["result"] == "Back." and not first.refusals
    assert epochs(own, job) == ["claude-sonnet-5-6", "lab:thinker-less", "claude-haiku-5-5"]


def test_a_delegate_gets_the_task_as_text_and_its_own_secret_and_its_word_is_checked(own, model, tmp_path):
    own.http.put("/v1/secrets/CODER_KEY", json={"value": "the-coders-own-key"}).raise_for_status()
    delegates = {
        "piped": {"command": ["sh", "-c", "cat > piped; echo $CODER_KEY $MODE"], "secrets": ["CODER_KEY"]},
        "argued": {"command": ["sh", "-c", 'printf %s "$1" > argued', "sh", "{task}"], "description": "Quick."},
        "slow": {"command": ["sleep", "60"], "timeout": 0.1},
    }
    delegates["piped"]["env"] = {"MODE": "auto"}
    script = model.script(
        call("delegate", to="piped", task=HOSTILE, expect={"kind": "file_exists", "path": "piped"}),
        call("delegate", to="argued", task=HOSTILE, expect={"kind": "file_exists", "path": "never"}),
        call("delegate", to="slow", task="Wait."),
        call("delegate", to="nobody", task="Go."),
        call("bash", command="echo [$CODER_KEY]"),
    )
    job = own.run(script, workspace=tmp_path, agent=own.agent(delegates=delegates))["id"]

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"piped": HOSTILE, "argued": f" {HOSTILE}"}
    assert [entry["verdict"] for entry in own.journal(job, "judge")][:4] == ["landed", "lied", "failed", "failed"]
    texts = [entry["text"] for entry in own.journal(job, "act")]
    assert "[secret CODER_KEY] auto" in texts[0] and "limit of 0.1 s" in texts[2] and texts[4].startswith("[]")
    assert "argued: Quick." in str(script.requests[0]["tools"])

    plain = model.script()
    own.run(plain)
    assert "delegate" not in [tool["name"] for tool in plain.requests[0]["tools"]]
    inside = {"delegates": {"bad": {"command": ["sh", "-c", "run {task}"]}}}
    assert "whole argument" in own.http.put("/v1/agents/bad", json=inside).text


def test_a_delegate_is_charged_its_price_or_more_and_none_starts_past_the_budget(own, model, tmp_path):
    coder = {"command": ["sh", "-c", "echo run >> log; cat"], "usd": 2}
    tasks = ['{"total_cost_usd": 0}', 'Done.\n{"total_cost_usd": 3.5}', "One too many."]
    script = model.script(calls(*(call("delegate", to="coder", task=task) for task in tasks)))
    job = own.run(script, workspace=tmp_path, agent=own.agent(delegates={"coder": coder}), budget={"usd": 5})

    assert (job["status"], job["reason"], (tmp_path / "log").read_text()) == ("blocked", "budget", "run\n" * 2)
    assert [entry["usage"]["usd"] for entry in own.journal(job["id"], "spend")] == [2, 3.5]
    own.order(job["id"], "budget", usd=10)
    eventually(lambda: own.job(job["id"])["status"] == "done")
    assert (tmp_path / "log").read_text() == "run\n" * 3


def test_a_model_function_of_an_extension_is_repaired_and_charged(own, model):
    (own.home / "extensions").mkdir(exist_ok=True)
    (own.home / "extensions/triage.py").write_text(Path(__file__).with_name("triage.py").read_text())
    own.post("/v1/extensions/reload")
    rating = model.script(say("Very."), say('{"urgency": 4}'))
    script = model.script(call("call_tool", name="triage", arguments={"ticket": rating.goal}))
    job = eventually(lambda: rating.count or not own.run(script)) and own.get("/v1/jobs")["items"][0]

    assert own.journal(job["id"], "act")[0]["text"] == "urgency 4"
    spent = own.journal(job["id"], "spend")
    assert [entry["purpose"] for entry in spent] == ["function rate"] * 2 and all(e["usage"]["usd"] for e in spent)


def test_a_delegate_outlives_the_worker_and_runs_once(own, model, tmp_path):
    coder = {"command": ["sh", "-c", "echo run >> log; until [ -e go ]; do sleep 0.1; done; echo Fixed."]}
    script = model.script(call("delegate", to="coder", task="Fix it."))
    job = own.submit(script, workspace=tmp_path, agent=own.agent(delegates={"coder": coder}))
    eventually(lambda: own.job(job)["reason"] == "command")
    own.restart("worker")
    (tmp_path / "go").touch()
    assert own.wait(job)["status"] == "done" and (tmp_path / "log").read_text() == "run\n"
    assert own.journal(job, "act")[0]["text"].startswith("Fixed.") and len(own.journal(job, "spend")) == 1
