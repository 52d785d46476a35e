"""Tools that an agent writes: tested, confined, versioned, and never run twice."""

import json

from tests.catalog.helpers import create, decide, results, use
from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import eventually


def edition(number, **more):
    return create("edition", f"def edition() -> int:\n    return {number}", ({}, number), **more)


def test_a_tool_that_loops_eats_memory_or_pries_is_stopped_and_the_job_goes_on(service, model, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private")
    source = """
import os
def unruly(how: str, path: str = "") -> str:
    if how == "loop":
        while True: pass
    if how == "eat":
        hoard = []
        while len(hoard) < 100: hoard.append(b"x" * 10_000_000)
    if how == "crash":
        os.abort()
    return open(path).read() if path else "fine"
"""
    script = model.script(
        create("unruly", source, ({"how": "well"}, "fine")),
        calls(use("unruly", how="loop"), use("unruly", how="eat"), use("unruly", how="pry", path=str(outside))),
        calls(use("unruly", how="well"), use("unruly", how="crash"), use("unruly", how=3)),
        call("eval", code=f"import os\nprint(os.path.exists({str(service.home / 'token')!r}))\n6 * 7"),
        call("eval", code="import os; sorted(os.environ)"),
        say("done"),
    )
    job = service.run(script, agent=service.agent(tool_limits={"seconds": 3, "megabytes": 100}), path="/nowhere")
    _, looped, ate, pried, well, crashed, mistyped, evaluated, environment = results(service, job)
    assert job["status"] == "done" and {looped[0], ate[0], pried[0], crashed[0]} == {"failed"}
    assert "time limit of 3 s" in looped[1] and "memory limit of 100 MB" in ate[1]
    assert "FileNotFoundError" in pried[1] and "signal 6" in crashed[1]
    assert well == ("unchecked", "fine") and mistyped[0] == "refused"
    assert evaluated == ("unchecked", "False\n42")
    assert "PERDURE_CALL_ID" in environment[1] and "ANTHROPIC" not in environment[1]


def test_a_bad_draft_is_sent_back_with_its_cause_and_never_runs_in_the_worker(service, model, tmp_path):
    mark = tmp_path / "ran-outside"
    drafts = {
        "built-in": create("fetch", "def fetch() -> int: return 1", ({}, 1)),
        "underscores": create("mail__send", "def mail__send() -> int: return 1", ({}, 1)),
        "tests": create("f", "def f() -> int: return 1"),
        "SyntaxError": create("f", "def f(:", ({}, 1)),
        "function named f": create("f", "def g() -> int: return 1", ({}, 1)),
        "no type annotation": create("f", "def f(x): return 1", ({"x": 1}, 1)),
        "cannot supply": create("f", "def f(x: bytes): return 1", ({"x": ""}, 1)),
        "do not fit": create("f", "def f(x: int): return 1", ({"x": "one"}, 1)),
        "expected true, got 1": create("f", "def f(): return 1", ({}, True)),
        "as JSON": create("f", "def f(): return {1}", ({}, [1])),
        "FileNotFoundError": create("f", f"def f(x: open({str(mark)!r}, 'w')): return 1", ({"x": 1}, 1)),
    }
    agent = service.agent()
    job = service.run(model.script(calls(*drafts.values()), say("done")), agent=agent)
    for cause, (verdict, text) in zip(drafts, results(service, job), strict=True):
        assert verdict in ("failed", "refused") and cause in text
    assert not mark.exists()
    assert [tool["status"] for tool in service.get("/v1/tools", agent=agent)["items"]] == ["draft"]


def test_a_job_in_flight_keeps_its_version_until_the_tool_is_disabled(service, model):
    agent = service.agent()
    service.run(model.script(edition(1), say("done")), agent=agent)
    gates, seen = [held(use("edition")), held(use("edition"))], []

    def steps(request):
        if not request.has_tools:
            return say("A summary.")
        seen.append(request)
        return [gates[0], gates[1], say("done")][len(seen) - 1]

    flying = service.submit(model.script(steps), agent=agent)
    eventually(gates[0].reached.is_set)
    assert results(service, service.run(model.script(edition(2), use("edition")), agent=agent))[1][1] == "2"
    service.order(flying, "compact")
    gates[0].release()
    eventually(gates[1].reached.is_set)

    def tool(*arguments):
        return json.loads(service.cli("tool", *arguments, "edition", "--agent", agent, "--json").stdout)

    assert tool("rollback")["version"] == 1
    assert results(service, service.run(model.script(use("edition")), agent=agent)) == [("unchecked", "1")]
    assert tool("disable")["status"] == "disabled"
    gates[1].release()
    service.wait(flying)
    assert results(service, flying) == [("unchecked", "1"), ("failed", "edition is disabled, so it was not run.")]
    assert [epoch["cause"] for epoch in service.journal(flying, "epoch")] == ["start", "request"]
    after = results(service, service.run(model.script(use("edition"), edition(3)), agent=agent))
    assert [verdict for verdict, _ in after] == ["refused", "failed"]
    actions = [record["action"] for record in service.get("/v1/audit", subject=f"{agent}.edition")["items"]]
    assert actions == ["tool.rollback", "tool.disable"]


def test_four_errors_in_a_row_retire_a_tool_until_a_person_enables_it(service, model):
    agent, path = service.agent(), "/v1/agents/{}/tools/invert"
    script = model.script(
        create("invert", "def invert(x: float) -> float: return 1 / x", ({"x": 3}, 0.333333333333)),
        calls(*(use("invert", x=x) for x in (0, 0, 0, 2))),
        calls(*(use("invert", x=x) for x in (0, 0, 0, 0, 4))),
    )
    found = results(service, service.run(script, agent=agent))[1:]
    assert [verdict for verdict, _ in found] == [*["failed"] * 3, "unchecked", *["failed"] * 4, "refused"]
    assert ["retired" in text for _, text in found] == [False] * 7 + [True, False]
    assert service.get(path.format(agent))["status"] == "retired"
    assert service.post(path.format(agent) + "/enable")["status"] == "active"


def test_low_autonomy_sharing_and_the_rules_for_bash_all_need_a_person(service, model):
    author, other = service.agent(autonomy="low"), service.agent()
    job = service.submit(model.script(edition(1, share=True), say("done")), agent=author)
    assert "autonomy is low" in decide(service, job)["prompt"]
    assert service.wait(job)["reason"] == "approval"
    assert results(service, service.run(model.script(use("edition")), agent=other))[0][0] == "refused"
    assert "return 1" in decide(service, job)["arguments"]["source"]
    assert service.wait(job)["status"] == "done"
    try:
        newer = {"description": "Newer.", "source": "def edition(): return 2", "tests": [{"expected": 2}]}
        assert service.put(f"/v1/agents/{author}/tools/edition", newer)["status"] == "promoted"
        gated = service.submit(model.script(use("edition")), agent=other, require_approval=["bash"])
        assert decide(service, gated)["tool"] == "edition"
        assert results(service, service.wait(gated)) == [("unchecked", "1")]

        barred = service.agent(policy=[{"tool": "bash", "action": "deny"}, {"tool": "*", "action": "allow"}])
        script = model.script(calls(use("edition"), call("eval", code="1"), edition(5)))
        assert {verdict for verdict, _ in results(service, service.run(script, agent=barred))} == {"refused"}
    finally:
        service.post(f"/v1/agents/{author}/tools/edition/unshare")
    assert results(service, service.run(model.script(use("edition")), agent=other))[0][0] == "refused"


def test_a_person_can_run_a_tools_tests_and_a_reader_can_only_look(service, model, tmp_path):
    agent = service.agent()
    (tmp_path / "data.txt").write_text("abc")
    script = model.script(create("size", "def size() -> int: return len(open('data.txt').read())", ({}, 3)))
    service.run(script, agent=agent, workspace=tmp_path)
    tested = service.cli("tool", "test", "size", "--agent", agent)
    assert tested.returncode == 1 and "FileNotFoundError" in tested.stdout
    assert service.get(f"/v1/agents/{agent}/tools/size")["status"] == "active"
    assert not list((service.home / "trials").iterdir())

    token = service.post("/v1/tokens", {"name": agent, "scope": "read"})["token"]
    reader, path = {"Authorization": f"Bearer {token}"}, f"/v1/agents/{agent}/tools/size"
    assert service.http.get(path, headers=reader).status_code == 200
    for verb in ("test", "disable", "enable", "rollback", "share", "unshare"):
        assert service.http.post(f"{path}/{verb}", headers=reader).status_code == 403
    assert service.http.post(f"{path}/rollback").status_code == 409
    assert service.http.post(f"{path}x/disable").status_code == 404
