"""Each strategy end to end, and again with the worker killed at random."""

import json
import random
import time
from pathlib import Path

import pytest

from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import eventually

CHECKS = [{"kind": "file_contains", "path": "answer", "text": "42"}]


def append(path, line):
    return call("bash", command=f"echo {line} >> {path}")


def playing(request):
    """Every member of every team. The whole conversation tells each what its part is."""
    system, told = request.body["system"][0]["text"], json.dumps(request.body["messages"])
    me = system.partition("I am member ")[2][:1]

    def then(move, words):
        return move if request.turn == 0 else say(words)

    if "split the goal" in system:
        return say('{"tasks": ["TASK a", "TASK b", "TASK c"]}')
    if "Do only the task" in system:
        task = told.partition("TASK ")[2][0]
        return then(append(task, "done"), f"Did {task}.")
    if "its tasks are over" in system:
        return then(call("bash", command="cat a b c > all && echo 42 >> answer"), f"{told.count('is merged')} merged.")
    if "Others try the same" in system:
        return then(append("answer", 42), "Member 1 won.") if me == "1" else call("wait", seconds=3600)
    if "in a pipeline" in system:
        before = told.partition("STAGES ")[2].partition(".")[0]
        return then(append("answer", [40, 41, 42][int(me)]), f"STAGES {before}{me}.")
    if "You are in a debate" in system:
        return then(append("scribble", me), f"ARGUMENT after {told.count('argued in round')}")
    if "You judge a debate" in system:
        return then(append("answer", 42), f"Weighed {told.count('after 0')} openings, {told.count('after 2')} replies.")
    if "Examine it and vote" in system:
        happy = "polished" in request.last_text or me == "1"
        return then(call("read", path="answer"), json.dumps({"approve": happy, "feedback": "POLISH IT"}))
    return then(append("answer", "polished" if "POLISH IT" in told else 42), "Drafted.")


EXPECTED = {
    "leader_worker": ("3 merged.", {"a": "done", "b": "done", "c": "done", "all": "done done done", "answer": "42"}, 5),
    "parallel": ("Member 1 won.", {"answer": "42"}, 3),
    "pipeline": ("STAGES 012.", {"answer": "40 41 42"}, 3),
    "debate": ("Weighed 2 openings, 2 replies.", {"answer": "42"}, 5),
    "consensus": ("Drafted.", {"answer": "42 polished"}, 6),
}


def start(service, script, strategy, size=3, job={}, **lineup):  # noqa: B006
    members = [service.agent(persona=f"I am member {n}.") for n in range(size)]
    team = {"strategy": strategy, "members": members, "job": {"goal": script.goal, "checks": CHECKS} | job}
    return service.post("/v1/teams", team | {"rounds": 2} | lineup)["id"]


def assert_ended_as_expected(service, team, strategy):
    job = eventually(lambda: (found := service.job(team))["ended_at"] and found, timeout=600)
    files = {path.name: " ".join(path.read_text().split()) for path in Path(job["workspace"]).iterdir()}
    assert (job["outcome"], job["result"], files, job["children"]) == ("verified", *EXPECTED[strategy])
    eventually(lambda: all(member["ended_at"] for member in service.get(f"/v1/teams/{team}")["members"]))
    if strategy == "leader_worker":
        entries = service.get(f"/v1/teams/{team}/ledger")["items"]
        for kind in ("task", "claim", "release"):
            assert sorted(entry["task"] for entry in entries if entry["kind"] == kind) == [1, 2, 3]


@pytest.mark.parametrize("strategy", EXPECTED)
def test_a_strategy_runs_end_to_end(service, model, strategy):
    script = model.script(playing)
    assert_ended_as_expected(service, start(service, script, strategy), strategy)
    assert not script.refusals


@pytest.mark.parametrize("kills", [1, pytest.param(8, marks=pytest.mark.soak)])
def test_every_strategy_gives_the_same_result_when_the_worker_is_killed_at_random(make_service, model, kills):
    service, script, dice = make_service(), model.script(playing), random.Random(kills)
    teams = {strategy: start(service, script, strategy) for strategy in EXPECTED}
    for _ in range(kills):
        goal = script.count + dice.randint(2, 24 // kills + 2)
        eventually(
            lambda goal=goal: script.count >= goal or all(service.job(t)["ended_at"] for t in teams.values()), 300
        )
        time.sleep(dice.random() / 10)
        service.restart("worker")
    for strategy, team in teams.items():
        assert_ended_as_expected(service, team, strategy)


def test_running_out_of_rounds_is_a_disagreement_and_leaves_the_workspace_alone(service, model):
    job = service.wait(start(service, model.script(playing), "consensus", rounds=1))
    assert job["outcome"] == "partial" and job["detail"].startswith("disagreement") and "POLISH IT" in job["result"]
    assert not list(Path(job["workspace"]).iterdir())


def test_a_busy_worker_that_makes_no_progress_loses_its_task_to_another(service, model):
    def step(request):
        system = request.body["system"][0]["text"]
        if "split the goal" in system:
            return say('{"tasks": ["Write the answer."]}')
        if "I am member 1" in system:
            return call("bash", command="sleep 600", timeout=600)
        return say("Done.") if request.turn or "are over" in system else call("write", path="answer", content="42")

    script = model.script(step)
    team = start(service, script, "leader_worker", stall_seconds=6)
    assert service.wait(team)["outcome"] == "verified" and "no progress" in json.dumps(script.requests)
    entries = [entry for entry in service.get(f"/v1/teams/{team}/ledger")["items"] if entry["kind"] != "progress"]
    assert [entry["kind"] for entry in entries] == ["task", "claim", "hand_off", "claim", "release"]
    assert entries[1]["writer"] != entries[3]["writer"] and "done" in service.cli("team", "show", team).stdout


def test_a_lie_to_one_member_warns_the_other_and_two_who_wait_for_each_other_both_finish(service, model, tmp_path):
    lie = call("bash", command="true", expect={"kind": "file_exists", "path": "never"})
    company, first = f"co{random.randrange(10**6)}", held(lie)

    def step(request):
        if "You judge" in request.body["system"][0]["text"]:
            return say("Decided.")
        leads = "I am a." in request.body["system"][0]["text"]
        wait = call("wait_for", member=f"{company}-{'b' if leads else 'a'}")
        moves = [
            first if leads else call("board"),
            wait,
            calls(call("post", kind="artifact", text="Mine."), call("board")),
        ]
        if not leads:
            first.release()
        return moves[request.turn] if request.turn < 3 else say("Argued.")

    (tmp_path / "co.yaml").write_text(
        f"name: {company}\nstrategy: debate\nrounds: 1\n"
        "members:\n  a: {role: cfo, persona: I am a., autonomy: medium}\n  b: {persona: I am b.}\n"
    )
    script = model.script(step)
    ran = service.cli("team", "run", script.goal, "--company", "co.yaml", "--json", cwd=tmp_path)
    assert (ran.returncode, json.loads(ran.stdout)["result"], script.refusals) == (0, "Decided.", [])
    warned = [request for request in script.requests if "I am b." in request["system"][0]["text"]]
    assert "reported a success that was not there" in json.dumps(warned)
    assert service.get(f"/v1/agents/{company}-a")["peers"] == [f"{company}-b"]


def test_what_the_winner_built_in_ignored_folders_reaches_the_team_and_a_persons_change_stays(service, model, tmp_path):
    (tmp_path / "dist").mkdir()
    for name, text in {".gitignore": "dist", "dist/old": "old", "dist/theirs": "old", "dist/kept": "old"}.items():
        (tmp_path / name).write_text(text)
    build = "cd dist; rm kept; mkdir -p deep/.git; echo 42 | tee old theirs deep/new; ln -s old link; touch ../notes"

    def step(request):
        (tmp_path / "dist/theirs").write_text("a person's")
        return say("Built.") if request.turn else call("bash", command=build)

    job = {"workspace": str(tmp_path), "checks": [CHECKS[0] | {"path": "dist/deep/new"}]}
    team = service.wait(start(service, model.script(step), "parallel", size=1, job=job))
    built = {path.name: path.read_text().strip() for path in (tmp_path / "dist").rglob("*") if path.name != "deep"}
    assert team["outcome"] == "verified"
    assert built == {"old": "42", "link": "42", "new": "42", "theirs": "a person's", "kept": "old"}
    assert [file["path"] for file in service.get(f"/v1/jobs/{team['id']}/diff")["files"]] == ["notes"]


def test_a_voter_who_never_answers_in_json_is_named_and_not_asked_again(service, model):
    job = service.wait(start(service, model.script(say("Fine by me.")), "consensus", size=2, job={"checks": []}))
    assert (job["outcome"], job["children"]) == ("partial", 2) and "no vote came from" in job["detail"]
