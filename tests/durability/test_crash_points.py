"""A worker is killed, or frozen, at every boundary of a cycle, for each class of tool.

One job is held at each boundary, so that a single blow meets them all.
"""

import json
import subprocess
import sys
from pathlib import Path
from signal import SIGCONT, SIGSTOP, SIGUSR1

import pytest

from tests.durability.evidence import broken_chains, lines, reaches, verdicts
from tests.harness.messages_api import call, say
from tests.harness.service import eventually

CALLS = {
    "reads": call("read", path="."),
    "idempotent": call("charge"),
    "command": call("bash", command="echo x >> effects"),
    "edit": call("edit", path="effects", old="\n", new="\nx\n"),
    "probed": call("post"),
    "unsafe": call("send"),
}
STEPS = ("start commit", "model", "decide commit", "intent commit", "tool", "act commit", "done commit")
CASES = [
    (kind, f"{side} {step}")
    for kind in CALLS
    for step in STEPS
    for side in ("before", "after")
    if step != "intent commit" or kind in ("probed", "unsafe")
]
NOT_BEGUN = ("after intent commit", "before tool")
NOT_RECORDED = (*NOT_BEGUN, "after tool", "before act commit")


class Trial:
    def __init__(self, service, model, folder):
        self.service, self.folder, self.cases, self.scripts = service, folder, {}, {}
        self.workers = []
        agent = service.agent(concurrency=len(CASES))
        for number, (kind, instant) in enumerate(CASES):
            workspace = folder / str(number)
            workspace.mkdir()
            if kind == "edit":
                (workspace / "effects").write_text("\n")
            script = model.script(CALLS[kind], say("done"))
            job = service.submit(script, agent=agent, workspace=workspace)
            self.cases[job], self.scripts[job] = (kind, instant), script

    def launch(self, instants):
        plan = self.folder / f"plan-{len(self.workers)}.json"
        plan.write_text(json.dumps(instants))
        with (self.service.folder / f"{plan.stem}.log").open("w") as log:
            command = [sys.executable, "-m", "tests.durability.launcher", plan]
            options = {"cwd": Path(__file__).parents[2], "env": self.service.env, "stdout": log, "stderr": log}
            self.workers.append(subprocess.Popen(command, **options))
        return self.workers[-1]

    def hold(self):
        worker = self.launch({job: instant for job, (_, instant) in self.cases.items()})
        self.all_have("held")
        return worker

    def all_have(self, mark):
        def look():
            missing = [case for job, case in self.cases.items() if not (self.folder / f"{job}.{mark}").exists()]
            assert not missing
            return True

        eventually(look, 150)

    def finish(self):
        self.launch({})
        for job in self.cases:
            reaches(self.service, job, "done", timeout=150)

    def findings(self):
        """By case: how often the effect is there, and whether the verdict is `unknown`."""
        assert not broken_chains(self.service, self.cases)
        assert not any(script.refusals for script in self.scripts.values())
        found = {}
        for job, case in self.cases.items():
            [verdict] = verdicts(self.service, job)
            assert verdict in ("landed", "unchecked", "unknown"), case
            found[case] = (len(lines(self.service.job(job))), verdict == "unknown")
        return found


@pytest.fixture
def trial(make_service, model, tmp_path):
    made = Trial(make_service(start=False).start("--no-worker"), model, tmp_path.resolve())
    yield made
    for worker in made.workers:
        worker.kill()
        worker.wait()


def once_and_known():
    return {(kind, instant): (int(kind != "reads"), False) for kind, instant in CASES}


@pytest.mark.timeout(400)
def test_wherever_a_worker_is_killed_the_effect_is_there_once_or_the_call_is_unknown(trial):
    trial.hold().kill()
    trial.finish()

    unknown = {("unsafe", instant): (int(instant not in NOT_BEGUN), True) for instant in NOT_RECORDED}
    assert trial.findings() == once_and_known() | unknown
    asked_twice = {trial.cases[job][1] for job, script in trial.scripts.items() if script.count > 2}
    assert asked_twice == {"after model", "before decide commit"}


@pytest.mark.timeout(400)
def test_wherever_a_worker_froze_it_neither_appends_nor_repeats_an_effect_when_it_thaws(trial):
    frozen = trial.hold()
    frozen.send_signal(SIGSTOP)
    trial.finish()
    journals = {job: trial.service.journal(job) for job in trial.cases}
    frozen.send_signal(SIGUSR1)
    frozen.send_signal(SIGCONT)
    trial.all_have("left")

    assert {job: trial.service.journal(job) for job in trial.cases} == journals
    # Frozen with the call already in a remote tool's hands, it cannot be stopped. So nobody else makes that call.
    unknown = {("unsafe", instant): (1, True) for instant in NOT_RECORDED}
    unknown |= {("probed", "before tool"): (1, True)}
    unknown |= {(kind, "after intent commit"): (0, True) for kind in ("probed", "unsafe")}
    assert trial.findings() == once_and_known() | unknown
