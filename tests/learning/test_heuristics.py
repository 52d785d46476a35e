"""Heuristics follow checked outcomes, and nothing else."""

from perdure.learning.patterns import patterns_in, revised
from tests.harness.messages_api import call, say
from tests.harness.service import eventually
from tests.harness.talk import told, write

CAREFUL, HASTY = frozenset({"read edit", "edit bash:pytest"}), frozenset({"read edit"})
RECORD = [(True, CAREFUL), (False, HASTY)] * 8


def test_a_command_counts_as_its_program():
    calls = [("read", ""), ("read", ""), ("bash", "cd a && X=1 .venv/bin/python -m pytest -q"), ("bash", "'obey me'")]
    assert patterns_in(calls) == {"read bash:pytest", "bash:pytest bash", "read bash:pytest bash"}


def test_confidence_moves_with_later_outcomes_until_the_useless_are_pruned():
    known = revised([], RECORD, RECORD)
    assert [(each.advice, each.pattern) for each in known] == [("prefer", "edit bash:pytest")]
    recent, contrary, confidences = list(RECORD), [(False, CAREFUL), (True, HASTY)], []
    while known:
        confidences.append(known[0].certainty)
        recent += contrary
        known = revised(known, contrary, recent)
    assert confidences == sorted(confidences, reverse=True) and 2 < len(confidences) < 8


def test_what_a_person_dismissed_is_not_found_again():
    dismissed = revised([], RECORD, RECORD)[0].model_copy(update={"dismissed": True})
    assert [each.dismissed for each in revised([dismissed], RECORD, RECORD * 2)] == [True]


def test_the_clock_mines_checked_jobs_and_a_later_job_is_told(service, model):
    agent, checks = service.agent(), [{"kind": "file_exists", "path": "a"}]

    def run(count, *steps, **fields):
        jobs = [service.submit(model.script(*steps, say("done")), agent=agent, **fields) for _ in range(count)]
        return [service.wait(job) for job in jobs]

    careful, hasty = (write("a"), call("read", path="a")), (write("b"), call("recall", query="a"))
    assert {job["outcome"] for job in run(6, *careful, checks=checks)} == {"verified"}
    refuted, spent = (run(3, *hasty, checks=checks, budget={"cycles": cycles}) for cycles in (3, 2))
    for job in (*refuted, *spent):
        service.order(job["id"], "cancel")
        eventually(lambda job=job: service.job(job["id"])["ended_at"])

    def mined():
        run(7, *hasty)  # Mere claims: they turn the clock, and count for nothing.
        found = service.get(f"/v1/agents/{agent}/heuristics")["items"]
        return len(found) == 2 and min(each["failed_with"] + each["failed_without"] for each in found) > 5.5 and found

    found = {each["pattern"]: each for each in eventually(mined)}
    assert (found["write read"]["advice"], found["write recall"]["advice"]) == ("prefer", "avoid")
    assert found["write recall"]["verified_with"] == 0 and found["write read"]["verified_with"] < 6

    service.post(f"/v1/agents/{agent}/heuristics/{found['write recall']['id']}/dismiss")
    later = model.script(say("done"))
    service.run(later, agent=agent)
    assert "- Prefer write, then read: 100% verified with it, 0% without.\n\n# Goal" in told(later)
    assert "Avoid" not in told(later)
