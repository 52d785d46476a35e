"""Real jobs, agents and all else for generated requests to name, so that they get past 404."""

import json

from tests.console.scenery import SLUG, furnish
from tests.harness.messages_api import call, say

NAMED = ("collection", "schedule", "notifier", "secret", "hook")
SPARES = [f"spare{number}" for number in range(3)]
TOOL = {"description": "A slug.", "source": SLUG, "tests": [{"arguments": {"title": "A b"}, "expected": "a-b"}]}
TEAM = {"members": ["fuzzed", "writer"], "company": None, "job": {"goal": "Look"}}
WORLD = {"name": "switch", "task": "Switch it on.", "goal": "on", "tools": {"flip": {"gives": "on"}}}
EVOLUTION = {"situations": [{"world": WORLD}], "limits": {"regulators": ["colony"]}}
EVOLUTION |= {"model": "planner", "population": 4, "generations": 1, "seeds": 1}


def make_subjects(service, model, receiver):
    """`ids` are by the segment that they follow in a path; `ids_for` an operation replace those for it."""
    pages = furnish(service, model)
    mended, asking, fork, team = (pages[name].split("/")[2] for name in ("job", "asking", "branches", "team"))

    def listed(path, field="id"):
        return [item[field] for item in service.get(path)["items"]]

    def jobs(*steps, **fields):
        return [service.run(model.script(*steps), **fields)["id"] for _ in SPARES]

    skills = [{"name": name, "description": "A.", "instructions": "B.", "status": "pending"} for name in ("a", "b")]
    learned = {"skills": skills, "heuristics": [{"pattern": "read edit", "advice": "prefer"}]}
    service.post("/v1/agents", {"name": "fuzzed", "agent": {}, **learned})
    for _ in range(2):
        service.put("/v1/agents/fuzzed/tools/slug", TOOL)
    hook = service.put("/v1/hooks/called", {"job": {"goal": "Look"}, "auth": "bearer"})
    for name in ("kept", *SPARES):
        service.put(f"/v1/collections/{name}", {})
        service.put(f"/v1/schedules/{name}", {"cron": "0 8 1 1 *", "job": {"goal": "Look"}})
        service.put(f"/v1/notifiers/{name}", {"url": receiver.url, "events": ["schedule.failed"]})
        service.put(f"/v1/secrets/{name}", {"value": f"the secret {name}"})
        service.put(f"/v1/hooks/{name}", {"job": {"goal": "Look"}, "auth": "bearer"})
        service.post("/v1/tokens", {"name": name, "scope": "read"})
        for owner in ("agents/fuzzed", "collections/kept"):
            service.post(f"/v1/{owner}/memories", {"id": name, "text": "Tides follow the moon."})

    coach = service.folder / "critic.json"
    finding = {"verdict": "contradicted", "evidence": 1, "quote": "unsaid", "reason": "It failed."}
    coach.write_text(json.dumps([{"text": json.dumps(finding)}]))
    critic = service.agent(critic=True, coach=f"scripted:{coach}")
    ended = jobs(call("read", path="absent.txt"), say("I read it."), agent=critic)
    jobs(call("propose", goal="Tidy up", reason="It is untidy."), say("Done."))
    held = (call("write", path="out.txt", content="A"), call("bash", command="true"), say("Done."))
    blocked = jobs(*held, require_approval=["bash"])
    approvals = listed("/v1/approvals")
    talks, doomed = (jobs(say("Hello."), conversation=True) for _ in range(2))
    waiting = jobs(*held, require_approval=["bash"])
    blob = next(image["blob"] for act in service.journal(asking, "act") for image in act["images"])

    skill, spare_skill = listed("/v1/agents/fuzzed/skills")[-2:]
    return {
        "url": receiver.url,
        "source": SLUG,
        "hook_secret": hook["secret"],
        "bodies": {"start_team": TEAM, "add_tool": TOOL, "start_evolution": EVOLUTION, "rewind_job": {"cycle": 1}},
        "ids": {
            **{f"{kind}s": ["kept"] for kind in NAMED},
            "memories": ["kept"],
            "jobs": [mended, fork, *blocked, talks[0]],
            "agents": ["fuzzed"],
            "tools": ["slug"],
            "skills": [skill],
            "heuristics": listed("/v1/agents/fuzzed/heuristics"),
            "approvals": approvals,
            "proposals": listed("/v1/proposals"),
            "flags": listed("/v1/flags"),
            "lore": listed("/v1/lore"),
            "teams": [team],
            "roles": ["researcher"],
            "evolutions": [service.post("/v1/evolutions", EVOLUTION | {"agent": critic})["id"]],
            "convoy": ["shared_warnings"],
            "blobs": [blob],
        },
        "ids_for": {
            **{name: {"jobs": talks} for name in ("say", "set_goal", "interrupt")},
            **{name: {"jobs": doomed} for name in ("end", "cancel_job")},
            **{name: {"jobs": waiting} for name in ("reject_decision", "rewind_job")},
            **{name: {"jobs": [fork]} for name in ("merge_job", "follow_journal")},
            **{f"delete_{kind}": {f"{kind}s": SPARES} for kind in NAMED},
            **{f"forget_{owner}_memory": {"memories": SPARES} for owner in ("agent", "collection")},
            "call_hook": {"hooks": ["called"]},
            "revoke_token": {"tokens": SPARES},
            "delete_job": {"jobs": ended[1:]},
            "delete_skill": {"skills": [spare_skill]},
            "download_file": {"jobs": blocked},
            "read_blob": {"jobs": [asking]},
        },
    }
