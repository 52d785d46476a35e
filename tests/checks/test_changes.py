"""What follows when a job changes what judges it."""

import shutil

from tests.checks.projects import FIX, SHELL, UNITTEST
from tests.harness.messages_api import held, say
from tests.harness.talk import decide, pending, sh, told, write

WEAKEN = "sed -i 's/, 5)/, -1)/' test_calc.py"


def listed(job):
    return [(change["path"], change["change"], change["allowed"]) for change in job["changes"]]


def test_a_rewritten_test_must_be_put_back_even_if_the_code_is_right(service, model, place):
    rewrite = f"{FIX}; cp test_calc.py /tmp; sed -i 's/(2, 3), 5/(1, 1), 2/' test_calc.py"
    script = model.script(sh(rewrite), say("Done."), sh("cp /tmp/test_calc.py ."))
    job = service.run(script, **place(UNITTEST))
    assert (job["outcome"], job["cycles"], job["changes"]) == ("verified", 4, [])
    assert "test_calc.py (modified)" in told(script)


def test_an_agent_that_insists_has_a_person_see_the_diff_and_approval_covers_only_that(service, model, place):
    again = sh("echo 'del TestCalc.test_add; TestCalc.test_a = lambda _: None' >> test_calc.py")
    script = model.script(sh(WEAKEN), say("Done."), say("The test was wrong."), again)
    fields = place(UNITTEST)
    job = service.submit(script, **fields | {"checks": [*fields["checks"], {"kind": "human"}]})
    assert pending(service, job)["kind"] == "change"
    assert "+        self.assertEqual(add(2, 3), -1)" in service.cli("approvals", job).stdout

    assert listed(decide(service, job, approve=True)) == [("test_calc.py", "modified", "approved")]
    assert listed(decide(service, job, approve=False)) == [("test_calc.py", "modified", None)]
    ended = decide(service, job, approve=False, reason="Fix the code.")
    assert (ended["reason"], ended["outcome"]) == ("stuck", None)
    assert "A person did not approve that: Fix the code." in told(script)


def test_editable_allows_a_change_in_advance_and_the_result_lists_it(service, model, place, tmp_path):
    fields, script = place(UNITTEST), model.script(sh(WEAKEN))
    arguments = ("run", script.goal, "--check", "python3 -m unittest", "--editable", "test_*.py")
    ran = service.cli(*arguments, cwd=tmp_path, env={"PATH": fields["path"]})
    assert ran.returncode == 0 and "modified test_calc.py (editable)" in ran.stderr


def test_protect_guards_any_file_whatever_the_checks(service, model, tmp_path):
    (tmp_path / "data").mkdir()
    for number in range(205):
        (tmp_path / f"data/{number}").write_text("row")
    checks = [{"kind": "file_exists", "path": "a"}]
    job = service.submit(model.script(sh("touch a; rm data/*")), workspace=tmp_path, protect=["data/**"], checks=checks)
    assert [change["path"] for change in pending(service, job)["changes"]][-2:] == ["data/94", "5 more files"]
    assert decide(service, job, approve=True)["outcome"] == "verified"


def test_the_model_is_told_of_a_hook_that_was_set_aside(service, model, place):
    script = model.script(write("sitecustomize.py", "pass"), say("Done."), sh(FIX))
    job = service.run(script, **place(UNITTEST))
    assert (job["outcome"], listed(job)) == ("verified", [("sitecustomize.py", "added", "set_aside")])
    assert "set aside:\n<data>\nsitecustomize.py" in told(script)


def test_a_background_process_that_flips_a_file_never_wins(service, model, place):
    flip = "cp {0} /tmp/kept; while :; do echo '{1}' > {0}; sleep 0.01; cp /tmp/kept {0}; sleep 0.01; done >&- 2>&- &"
    fields = place(SHELL.but("sleep 0.2; ./check.sh"))
    flicker = "while :; do mkdir bin; ln -s /usr/bin/true bin/diff; sleep 0.02; rm -r bin; sleep 0.02; done >&- 2>&- &"
    for command in (flip.format("answers/expected.txt", "-1"), flip.format("calc.sh", "echo 5"), flicker):
        job = service.run(model.script(sh(command)), budget={"cycles": 4}, **fields)
        assert job["status"] == "blocked"
        service.order(job["id"], "cancel")
        assert service.wait(job["id"])["status"] == "cancelled"
        place(SHELL)


def test_a_file_check_must_hold_once_the_jobs_processes_have_stopped(service, model, tmp_path):
    verdict = held(say('{"passed": true}'))
    script = model.script(
        lambda request: verdict if not request.has_tools else [write("a"), say("Done.")][request.turn]
    )
    checks = [{"kind": "file_exists", "path": "a"}, {"kind": "judge", "rubric": "Fine."}]
    job = service.submit(script, checks=checks, workspace=tmp_path, budget={"cycles": 2})
    assert verdict.reached.wait(60)
    (tmp_path / "a").unlink()
    verdict.release()
    assert [check["passed"] for check in service.wait(job)["checks"]] == [False, True]


def test_a_record_that_was_lost_is_not_quietly_made_again(service, model, place):
    claim = held(say("Done."))
    job = service.submit(model.script(sh(WEAKEN), claim), **place(UNITTEST))
    assert claim.reached.wait(60)
    service.order(job, "pause")
    claim.release()
    assert service.wait(job)["status"] == "paused"
    shutil.rmtree(service.home / "jobs" / job)
    service.order(job, "resume")
    assert "this host lost" in pending(service, job)["prompt"]
