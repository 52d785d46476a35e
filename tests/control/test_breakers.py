"""Loops are stopped, and patient work is not."""

import pytest

from tests.harness.messages_api import call, calls, say
from tests.harness.talk import sh, told, write

LOOPS = {
    "alternation": lambda turn: sh(("ls", "pwd")[turn % 2]),
    "varied rewrites": lambda turn: write("notes.md", f"Draft {turn}"),
    "varied commands": lambda turn: sh(f"echo attempt {turn}"),
    "varied plans": lambda turn: call("plan", steps=[{"title": f"Think for time {turn}"}]),
    "varied misses": lambda turn: call("read", path=f"missing-{turn}"),
    "false claims": lambda turn: say(f"It is done, for time {turn}."),
    "pleas": lambda turn: say("I need approval to go on."),
    "a rewrite between false claims": lambda turn: say("Done.") if turn % 2 else write("a", f"Try {turn}"),
}
MISSING = [{"kind": "file_exists", "path": "never"}]


def edit(number):
    return call("edit", path="a", old=f"v{number}", new=f"v{number + 1}")


WORK = {
    "retesting after each edit": [write("a", "v0"), *(calls(edit(n), sh("false")) for n in range(15))],
    "retrying a flaky test": [sh("echo >> runs; test $(wc -l < runs) = 5")] * 5,
    "spaced polling": [calls(sh("test -e ready"), call("wait", seconds=0.11))] * 10,
    "polling with sleep": [sh("sleep 0.1; test -e ready")] * 10,
    "reading hundreds of files": [
        sh("for n in $(seq 0 299); do echo same > f$n; done"),
        *(calls(*(call("read", path=f"f{10 * turn + n}") for n in range(10))) for turn in range(30)),
    ],
    "building in silence": [calls(*(sh(f"touch f{turn}-{n}") for n in range(4))) for turn in range(12)],
}


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_is_warned_then_parked_with_a_note_and_costs_no_more(service, model, loop):
    script = model.script(lambda request: LOOPS[loop](request.turn), thinking=False)
    job = service.run(script, checks=MISSING, budget={"cycles": 60})
    assert (job["status"], job["reason"], job["wakes_at"]) == ("blocked", "stuck", None)
    assert "have made no progress" in told(script) and "never exists" in job["handoff"]
    assert script.count == len(service.journal(job["id"], "decide", "spend"))


def test_immediate_repeats_are_refused_and_a_steer_gives_a_fresh_start(service, model, tmp_path):
    script = model.script(lambda request: say("Done.") if request.turn >= 50 else sh("echo >> runs"))
    job = service.run(script, workspace=tmp_path)
    assert (job["reason"], (tmp_path / "runs").read_text()) == ("stuck", "\n" * 6)
    assert "has given the same result 6 times" in told(script)
    service.order(job["id"], "steer", text="Once more.")
    assert service.wait(job["id"])["tally"]["bash"]["unchecked"] == 12


@pytest.mark.parametrize("work", WORK)
def test_patient_work_goes_on_untouched(service, model, work):
    script = model.script(*WORK[work], thinking=False)
    job = service.run(script)
    assert job["status"] == "done" and "made no progress" not in told(script)
    assert not any("refused" in verdicts for verdicts in job["tally"].values())


def test_claims_that_each_get_further_are_no_loop(service, model):
    names = "abcdefgh"
    script = model.script(*(step for n in range(9) for step in (write("found", "\n".join(names[:n])), say("Done."))))
    check = f"for name in {' '.join(names)}; do grep -q $name found || ! echo lacks$name || exit; done"
    assert service.run(script, checks=[check])["outcome"] == "verified"
