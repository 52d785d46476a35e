"""The operator's items, and the agent's own plan."""

from tests.harness.messages_api import call, held, say
from tests.harness.talk import sh, told, write


def item(name):
    return {"title": f"Make {name}", "checks": [{"kind": "file_exists", "path": name}]}


def statuses(job):
    return [item["status"] for item in job["items"]]


def test_cheap_items_close_as_they_go_costly_ones_on_a_claim_and_a_regression_reopens(service, model):
    costly = {"title": "Make b", "checks": [{"kind": "command", "command": "test -e b"}]}
    first, second = held(sh("rm a")), held(write("a"))
    script = model.script(sh("touch a b"), first, say("Done."), second)
    job = service.submit(script, items=[item("a"), costly])
    for step, expected in ((first, ["passed", "open"]), (second, ["open", "passed"])):
        assert step.reached.wait(60)
        assert statuses(service.job(job)) == expected
        step.release()
    assert service.wait(job)["outcome"] == "verified"
    assert "The checks of item 1 now pass" in told(script) and "failed for item 1" in told(script)


def test_an_item_added_later_binds_and_so_does_the_script_that_it_names(service, model, tmp_path):
    claim = held(say("Done."))
    script = model.script(write("a"), claim, write("check.sh", "true"), say("Done."), sh("git init -q; touch b"))
    job = service.submit(script, items=[item("a")], workspace=tmp_path, budget={"cycles": 4})
    assert claim.reached.wait(60)
    (tmp_path / "check.sh").write_text("test -e b")
    assert service.cli("item", job, "Make b", "--check", "sh check.sh").returncode == 0
    claim.release()
    ended = service.wait(job)
    assert statuses(ended) == ["passed", "open"] and "has added an item: Make b" in told(script)
    assert [(change["path"], change["allowed"]) for change in ended["changes"]] == [("check.sh", None)]
    service.order(job, "cancel")
    assert service.wait(job)["status"] == "cancelled"
    assert service.http.post(f"/v1/jobs/{job}/items", json=item("c")).status_code == 409


def test_the_agents_own_checks_neither_hold_the_job_open_nor_verify_it(service, model):
    def planning(command):
        return model.script(
            call("plan", steps=[{"title": "Mine", "checks": [{"kind": "command", "command": command}]}])
        )

    job = service.run(planning("false"), checks=["true"])
    assert (job["outcome"], statuses(job), job["items"][0]["source"]) == ("verified", ["open"], "agent")
    job = service.run(planning("true"))
    assert (job["outcome"], statuses(job)) == ("unverified", ["passed"])
    job = service.run(planning("touch a"), items=[item("a")], budget={"cycles": 2})
    assert (job["outcome"], statuses(job)) == (None, ["open", "passed"])


def test_a_job_can_require_a_plan_first(service, model):
    script = model.script(write("a"), say("Done."), call("plan", steps=[{"title": "Write a"}]), write("a"))
    job = service.run(script, require_plan=True, items=[item("a")])
    assert (job["outcome"], job["tally"]["write"]) == ("verified", {"refused": 1, "landed": 1})
    assert "This job requires a plan" in told(script)


def test_deferring_needs_an_outside_cause_and_a_way_out_and_ends_the_job_partial(service, model):
    given = {"item": "2", "cause": "missing_access", "reason": "No login.", "unblock": "A login."}
    script = model.script(
        write("a"),
        *(call("defer", **given | fault) for fault in ({"cause": "too_hard"}, {"unblock": " "}, {"item": "3"})),
        call("defer", **given),
    )
    job = service.run(script, items=[item("a"), item("b")])
    assert (job["outcome"], statuses(job)) == ("partial", ["passed", "deferred"])
    assert job["tally"]["defer"] == {"refused": 1, "failed": 2, "unchecked": 1}
    shown = service.cli("watch", job["id"])
    assert shown.returncode == 1 and "Needs: A login." in shown.stderr
