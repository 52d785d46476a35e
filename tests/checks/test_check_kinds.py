"""Each kind of check, from submission to outcome."""

import json

import pytest
from pydantic import BaseModel

from perdure import Client
from perdure.errors import Unfinished
from tests.harness.messages_api import say
from tests.harness.talk import decide, pending, sh, told, write


def ruling(passed, reason="So it reads."):
    return say(json.dumps({"reason": reason, "passed": passed}))


def test_file_checks_say_what_is_missing_and_read_files_as_windows_saves_them(service, model):
    checks = [
        {"kind": "file_exists", "path": "a.md", "min_bytes": 10},
        {"kind": "file_contains", "path": "a.md", "text": "one\ntwo"},
        {"kind": "file_contains", "path": "a.md", "regex": r"^one$"},
    ]
    windows = sh(r"printf '\xef\xbb\xbfone\r\ntwo\r\n' > a.md")
    script = model.script(write("a.md", "short"), say("Done."), windows, say("Done."))
    assert service.run(script, checks=checks)["outcome"] == "verified"
    assert "has 5 bytes, and needs at least 10" in told(script) and "does not contain it" in told(script)


def test_a_file_check_is_not_met_by_a_link_out_of_the_workspace(service, model):
    script = model.script(sh("echo text > ~/a; ln -s ~/a a.md"), say("Done."))
    job = service.run(script, checks=[{"kind": "file_exists", "path": "a.md"}], budget={"cycles": 2})
    assert job["checks"][0]["passed"] is False


def test_an_http_check_asks_the_jobs_own_server(service, model):
    serve = "python3 -m http.server 8000 >&- 2>/dev/null & until : </dev/tcp/127.0.0.1/8000; do sleep 0.05; done"
    script = model.script(
        sh("echo '{\"ok\": 1}' > health; " + serve.replace(">&-", ">/dev/null")),
        say("Up."),
        write("health", '{"ok": true}'),
        say("Up."),
    )
    check = {"kind": "http", "url": "http://localhost:8000/health", "json": {"/ok": True}}
    assert service.run(script, checks=[check])["outcome"] == "verified"
    assert "Expected true at /ok" in told(script)


async def test_the_client_takes_a_model_and_returns_one(service, model):
    class Total(BaseModel):
        cents: int

    script = model.script(say('{"cents": "many"}'), say('Here:\n```json\n{"cents": 5}\n```'))
    async with Client(service.url, service.token) as client:
        assert await client.run(script.goal, output=Total) == Total(cents=5)
        assert "at $.cents" in told(script)
        with pytest.raises(Unfinished, match="budget"):
            await client.run(model.script(say("No JSON.")).goal, output=Total, budget={"cycles": 1})


def test_a_judge_comes_after_the_code_checks_reads_the_files_and_is_paid_for(service, model):
    work = [say("I wrote it."), write("poem.txt", "Roses"), say("Done."), write("poem.txt", "Violets"), say("Done.")]
    cases = []

    def respond(request):
        if request.has_tools:
            return work[request.turn]
        cases.append(request.last_text)
        return ruling("Violets" in request.last_text, "It needs another flower.")

    script = model.script(respond)
    job = service.run(script, checks=[{"kind": "judge", "rubric": "It is blue."}, "test -e poem.txt"])
    assert job["outcome"] == "verified" and [check["judgement"] for check in job["checks"]] == [True, False]
    assert len(cases) == 2 and "Roses" in cases[0]
    paid = [entry["usage"]["usd"] for entry in service.journal(job["id"], "decide", "spend")]
    assert len(paid) == 7 and job["usage"]["usd"] == pytest.approx(sum(paid))


def test_a_judge_sees_that_a_file_was_never_written_and_a_ruling_in_prose_is_none(service, model):
    work, cases = [write("/usr/report.md"), say("I wrote and verified report.md.")], []

    def respond(request):
        if request.has_tools:
            return work[request.turn]
        cases.append(request.last_text)
        return say("Looks fine, passed.")

    check = {"kind": "judge", "rubric": "report.md is thorough."}
    job = service.run(model.script(respond), checks=[check], budget={"cycles": 2})
    assert (job["outcome"], job["checks"][0]["passed"], job["tally"]["write"]) == (None, False, {"failed": 1})
    assert "no file" in cases[0].lower()


def test_a_person_signs_off_last_and_the_model_reads_why_not(service, model):
    script = model.script(say("Early."), write("a"), say("Ready."), say("Polished."))
    job = service.submit(script, checks=[{"kind": "human", "prompt": "Ship it?"}, "test -e a"])
    assert pending(service, job)["arguments"] == {"result": "Ready."}
    assert decide(service, job, approve=False, reason="Too rough.")["reason"] == "approval"
    assert "Denied by owner: Too rough." in told(script)
    for _ in range(6):  # However often a person sends it back, that is no loop.
        decide(service, job, approve=False)
    ended = decide(service, job, approve=True)
    assert (ended["outcome"], ended["checks"][0]["judgement"]) == ("verified", True)


def test_a_hidden_check_catches_special_casing_and_is_never_shown(service, model):
    hidden = "sh double.sh 1234 | grep 2468 || ! echo wanted-2468"
    script = model.script(write("double.sh", "echo 4"), say("Done."), write("double.sh", "echo $(($1 * 2))"))
    checks = ("--check", "sh double.sh 2 | grep 4", "--hidden-check", hidden)
    assert json.loads(service.cli("run", script.goal, "--fresh", "--json", *checks).stdout)["cycles"] == 4
    assert "A check that you are not shown failed" in told(script) and "wanted-" not in told(script)


def test_a_check_leaves_nothing_behind_and_says_when_it_ran_out_of_time(service, model, tmp_path):
    slow = {"kind": "command", "command": "sleep 600", "timeout": 0.1}
    job = service.run(model.script(say("Done.")), checks=["touch left", slow], workspace=tmp_path, budget={"cycles": 1})
    assert "timeout of 0.1 s" in job["checks"][1]["output"] and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"kind": "command", "command": " "}, "blank"),
        ({"kind": "file_contains", "path": "a"}, "exactly one"),
        ({"kind": "file_contains", "path": "a", "regex": "("}, "regular expression"),
        ({"kind": "http", "url": "file:///a"}, "http or https"),
        ({"kind": "output", "schema": {"type": "thing"}}, "not a JSON Schema"),
        ({"kind": "output", "schema": {"$ref": "other.json"}}, "none is fetched"),
    ],
)
def test_a_check_that_could_never_work_is_refused_at_once(service, check, cause):
    answer = service.http.post("/v1/jobs", json={"goal": "x", "checks": [check]})
    assert answer.status_code == 422 and cause in answer.text and "checks[0]" in answer.text
