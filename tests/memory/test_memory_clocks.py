"""The medium and slow clocks, over simulated days."""

import json

from perdure.schema.memory import MemorySpec
from perdure.store import memories, memory_episodes
from tests.harness.messages_api import call, error, held, say
from tests.harness.service import eventually


def remembered(service, agent, **query):
    return service.get(f"/v1/agents/{agent}/memories", limit=1000, **query)["items"]


def busy(cycles):
    """A reply for each turn of a job that takes this many cycles."""
    return lambda request: (
        call("remember", text=f"n{request.turn}", reason="x") if request.turn < cycles - 1 else say("ok")
    )


def ticked(service, agent):
    events = json.loads(service.temporal("workflow", "show", "-w", f"agent-{agent}", "-o", "json").stdout)["events"]
    ticks = [event["eventId"] for event in events if "'name': 'tick'" in str(event)]
    return any(e.get("activityTaskCompletedEventAttributes", {}).get("scheduledEventId") in ticks for e in events)


def with_old_episodes(service, age, script, **fields):
    agent = service.agent(**fields)
    items = [{"text": f"{script.tag} ran, time {number}", "kind": "episode"} for number in range(6)]
    service.post(f"/v1/agents/{agent}/memories/import", {"items": items})
    age(agent, 30)
    return agent


def test_ninety_days_of_a_daily_goal_stay_bounded_and_day_ninety_recalls_the_correction(service, model, age):
    agent, day, shown = service.agent(), 0, {}
    old, new = "Reports go to old-desk@example.com", "Reports go to new-desk@example.com"
    path = f"/v1/agents/{agent}/memories"
    address = service.post(path, {"text": old})["id"]
    service.post(f"{path}/import", {"items": [{"text": f"Parrot {number} is green"} for number in range(20)]})

    def reply(request):
        if not request.has_tools:  # The medium clock, which tries to bring the old address back.
            return say(json.dumps({"lessons": [{"text": old}, {"text": "Mondays are slow", "kind": "issue"}]}))
        if request.turn == 0:
            shown[day] = request.last_text
            return call("recall", query=f"run {day - 1}")
        if request.turn == 1 and day == 1:
            return call("remember", text="Reports must be in euros", reason="told so")
        if request.turn == 1 and day == 10:
            return call("correct", id=address, text=new, reason="it bounced")
        if request.turn < 4:
            return call("plan", steps=[{"title": f"step {request.turn}"}])
        return say(f"Sent run {day} to {'old' if day < 10 else 'new'}-desk")

    script, sizes = model.script(reply, keep=False), []
    for day in range(1, 91):  # noqa: B007
        assert service.run(f"Send the daily reports. {script.goal}", agent=agent)["status"] == "done"
        sizes.append(len(remembered(service, agent)))
        age(agent, 1)

    assert old in shown[9] and "old-desk" not in shown[90]
    assert new in shown[90] and "in euros" in shown[90] and "Sent run 89" in shown[90]
    assert max(sizes[60:]) <= max(sizes[:60]) + 5 and max(sizes) < 23 + 55, sizes
    texts = [memory["text"] for memory in remembered(service, agent)]
    assert texts.count("Mondays are slow") == 1 and old not in texts
    assert script.count - 90 * 5 <= 90 // 5 and not script.refusals


def test_a_clock_that_hangs_or_fails_holds_up_no_job_and_decay_still_runs(service, model, age):
    hold = held(error(500))
    agent = with_old_episodes(service, age, model.script(lambda _: hold))
    assert service.run(model.script(busy(20)), agent=agent)["status"] == "done"
    assert hold.reached.wait(60)
    for _ in range(4):
        assert service.run(model.script(busy(20)), agent=agent)["status"] == "done"
    hold.release()
    eventually(lambda: not any("ran, time" in memory["text"] for memory in remembered(service, agent)))


def test_an_agent_that_has_spent_its_day_condenses_nothing(service, model, age):
    condenser, hold = model.script(say('{"lessons": []}')), held(say("ok"))
    agent = with_old_episodes(service, age, condenser)
    job = service.submit(model.script(lambda asked: hold if asked.turn == 19 else busy(20)(asked)), agent=agent)
    assert hold.reached.wait(60)
    service.put(f"/v1/agents/{agent}", {"budget": {"tokens": 1}})
    hold.release()
    service.wait(job)
    eventually(lambda: ticked(service, agent))
    assert condenser.count == 0


def test_condensing_is_charged_to_the_agents_day(service, model, age):
    agent = with_old_episodes(service, age, model.script(say('{"lessons": [{"text": "It always runs"}]}')))
    job = service.run(model.script(busy(20)), agent=agent)
    eventually(lambda: [memory for memory in remembered(service, agent) if memory["source"] == "clock"])
    assert service.get(f"/v1/agents/{agent}")["usd_today"] > job["usage"]["usd"] + 1e-6


async def test_an_episode_fades_unless_recalled_and_is_promoted_once(database):
    specs = [MemorySpec(id=name, text=name, kind="episode") for name in ("unused", "once", "often")]
    await memories.add(database, "a", [*specs, MemorySpec(id="fact", text="fact")], "job 0", "x")
    for job, recalled in (
        ("1", ["once", "often"]),
        ("1", ["once"]),
        ("1", ["once"]),
        ("2", ["often"]),
        ("3", ["often"]),
    ):
        await memory_episodes.strengthen(database, "a", recalled, job)

    async def left_after(days):
        await database.execute("UPDATE memories SET touched_at = touched_at - make_interval(days => $1)", days)
        await memory_episodes.decay(database, "a")
        return sorted((m.id, m.kind) for m in (await memories.listing(database, "a", None, 10, None)).items)

    lasting = [("fact", "fact"), ("often", "fact")]
    assert await left_after(20) == [*lasting, ("once", "episode"), ("unused", "episode")]
    assert await left_after(2) == [*lasting, ("once", "episode")]
    assert await left_after(1000) == lasting
