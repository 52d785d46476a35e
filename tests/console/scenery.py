"""A service with work of every kind in it, for looking at. `python -m tests.console.scenery FOLDER` takes pictures."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from tests.harness.messages_api import MessagesApi, call, calls, say
from tests.harness.service import Service

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 390, "height": 844}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

STATS = (
    "def median(values):\n    ordered = sorted(values)\n    middle = len(ordered) // 2\n    return ordered[middle]\n"
)
CHECK = (
    "from stats import median\n\nassert median([3, 1, 2]) == 2\nassert median([4, 1, 3, 2]) == 2.5\nprint('2 passed')\n"
)
OLD = "    return ordered[middle]"
NEW = "    if len(ordered) % 2:\n        return ordered[middle]\n    return (ordered[middle - 1] + ordered[middle]) / 2"
SLUG = 'def slug(title: str) -> str:\n    return "-".join(title.lower().split())\n'


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def sign_in_link(service, token=None):
    headers = {"Authorization": f"Bearer {token or service.token}"}
    return service.url + service.http.post("/v1/sign-in-links", headers=headers).json()["path"]


def project(folder):
    folder.mkdir()
    (folder / "stats.py").write_text(STATS)
    (folder / "check.py").write_text(CHECK)
    chart = Image.new("RGB", (420, 140), "white")
    ImageDraw.Draw(chart).line([(x * 42, 120 - (x * 37) % 90) for x in range(11)], "teal", 3)
    chart.save(folder / "latency.png")
    return folder


def mending(request):
    if "standard library" in json.dumps(request.body["messages"]):
        rewrite = call("write", path="stats.py", content="from statistics import median\n")
        return say("`median` is now the standard library's.") if request.turn > 2 else rewrite
    return [
        calls(say("I'll start with the code and the failing check."), call("read", path="stats.py")),
        call("bash", command="python3 check.py"),
        say("It looks right to me."),
        calls(say("An even count has **two** middle values."), call("edit", path="stats.py", old=OLD, new=NEW)),
        say("`median` took the upper middle value of a list of even length. It now averages the two."),
    ][request.turn]


def in_a_team(request):
    system = request.body["system"][0]["text"]
    if "split the goal" in system:
        return say(json.dumps({"tasks": ["Compare the three rivals' prices", "Draft the announcement"]}))
    return say("Done, with sources.")


def furnish(service, model):
    """Returns a name for every kind of page, and its path."""

    def submit(goal, *steps, **fields):
        return service.submit(goal, lore=[model.script(*steps, thinking=False).tag], **{"agent": "engineer"} | fields)

    tag = model.script(in_a_team).tag
    service.put("/v1/agents/engineer", {"role": "software-engineer"})
    for role in ("researcher", "marketing", "ceo"):
        service.put(f"/v1/agents/{role}", {"role": role})
    service.put("/v1/agents/analyst", {"persona": tag})
    service.put("/v1/agents/writer", {"persona": tag})
    team = {"strategy": "leader_worker", "members": ["analyst", "writer"]}
    team = service.post("/v1/teams", team | {"job": {"goal": "Prepare the launch of the spring price list"}})["id"]

    goal, checks = "Fix median() for lists of even length", ["python3 check.py"]
    mended = submit(goal, mending, workspace=project(service.folder / "stats"), checks=checks)
    asking = submit(
        "Find why the latency report is wrong, and correct it",
        calls(say("First, the chart that looks wrong."), call("read", path="latency.png")),
        call("bash", command="python3 check.py"),
        calls(say("The medians are off for even counts."), call("edit", path="stats.py", old=OLD, new=NEW)),
        workspace=project(service.folder / "latency"),
        checks=[*checks, {"kind": "file_exists", "path": "report.md"}],
        require_approval=["edit"],
    )
    question = call("ask", question="Which region should the survey cover?", options=["Europe", "Worldwide"])
    question = submit("Survey the market for home batteries", question, agent="researcher")
    tool = {"name": "slug", "description": "Make a title fit for a URL.", "source": SLUG}
    making = call("create_tool", **tool, tests=[{"arguments": {"title": "Spring Prices"}, "expected": "spring-prices"}])
    spent = submit("Give every post in the archive a clean URL", making, budget={"cycles": 1})
    submit("Watch the release, and report once it is out", call("wait", seconds=7200))
    for job in (mended, asking, question, spent, team):
        service.wait(job)
    fork = service.order(mended, "fork", cycle=2, steer="Use the standard library.")["id"]
    service.order(mended, "fork", cycle=4, paused=True)

    briefing = {"goal": "Write the morning briefing from yesterday's sources", "agent": "researcher"}
    service.put(
        "/v1/schedules/morning-briefing",
        {"cron": "0 8 1 1 *", "timezone": "Europe/Paris", "job": briefing | {"lore": [tag]}},
    )
    service.post("/v1/schedules/morning-briefing/run")
    service.put("/v1/hooks/ci-failed", {"job": {"goal": "Repair the build"}})
    service.post("/v1/lore", {"text": "Never push to main; open a pull request.", "agent": "engineer"})
    service.put("/v1/secrets/GITHUB_TOKEN", {"value": "not-a-real-token"})
    service.post("/v1/tokens", {"name": "on-call", "scope": "operate"})
    skill = service.home / "skills/release/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: release\ndescription: Cut and publish a release.\n---\nTag it, then build it.\n")
    service.wait(fork)
    decided = service.journal(mended, "observe")[1]["seq"]
    agent = {part: f"/agents/engineer/{part}" for part in ("memories", "lore", "tools", "skills")}
    return agent | {
        "home": "/",
        "jobs": "/jobs",
        "new-job": "/jobs/new",
        "job": f"/jobs/{mended}",
        "asking": f"/jobs/{asking}",
        "phases": f"/jobs/{mended}/entries?first={decided}&last={decided + 9}",
        "files": f"/jobs/{mended}/files",
        "fork": f"/jobs/{asking}/fork?cycle=2",
        "branches": f"/jobs/{fork}/branches",
        "compare": f"/jobs/{fork}/compare?other={mended}",
        "agents": "/agents",
        "new-agent": "/agents/_new",
        "agent": "/agents/engineer",
        "tool": "/agents/engineer/tools/slug",
        "schedules": "/schedules",
        "new-schedule": "/schedules/_new",
        "schedule": "/schedules/morning-briefing",
        "teams": "/teams",
        "new-team": "/teams/new",
        "team": f"/teams/{team}",
        "lab": "/lab?seed=3",
        "secrets": "/secrets",
        "tokens": "/tokens",
        "audit": "/audit",
        "sign-in": "/sign-in",
    }


def photograph(page, url, pages, folder):
    for name, path in pages.items():
        page.goto(url + path)
        for size, scheme, label in ((DESKTOP, "light", "desktop"), (PHONE, "dark", "phone")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder) / f"{name}-{label}.png", full_page=True)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        MessagesApi() as model,
        Service(home, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
        sync_playwright() as playwright,
    ):
        pages, page = furnish(service.start(), model), launch(playwright).new_page()
        page.goto(sign_in_link(service))
        photograph(page, service.url, pages, sys.argv[1])
