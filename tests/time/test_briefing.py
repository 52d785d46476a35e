"""examples/briefing, from the operator's side."""

import json
import re
import shutil
from datetime import timedelta
from pathlib import Path

from tests.harness.messages_api import call, say
from tests.harness.service import eventually
from tests.time.helpers import daily_at, this_minute

EXAMPLE = Path(__file__).parents[2] / "examples" / "briefing"


def test_the_weekday_briefing(service, model, schedule, receiver, tmp_path):
    def researcher(request):
        found = re.findall(r"(?:changed|unreachable): \w+\.txt", json.dumps(request.body["messages"][0]))
        briefing = f"Briefing {len(schedule.history('started'))}. " + "; ".join(found)
        steps = [call("bash", command="echo working notes"), call("write", path="briefing.md", content=briefing)]
        return [*steps, say(briefing)][request.turn]

    def perdure(*arguments, **options):
        done = service.cli(*arguments, cwd=folder, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    script, name, folder = model.script(researcher), schedule.name, shutil.copytree(EXAMPLE, tmp_path / "briefing")
    file, prices = folder / "schedule.toml", folder / "desk" / "prices.txt"
    file.write_text(file.read_text().replace("Write the", f"{script.tag} Write the").replace("briefer", name))
    (folder / "desk" / "sources.txt").write_text("prices.txt\nrivals.txt\n")
    prices.write_text("10")
    perdure("agent", "set", name, "--role", "researcher")
    perdure("schedule", "set", name, "-f", "schedule.toml")
    perdure("notifier", "set", name, "--schedule", name, input=receiver.url)
    fact = service.post(f"/v1/agents/{name}/memories", {"text": "The morning briefing is written for Lisbon."})

    assert perdure("schedule", "preview", name, "--after", "2027-03-25").splitlines() == [
        "Thu 2027-03-25 07:30:00 CET",
        "Fri 2027-03-26 07:30:00 CET",
        "Mon 2027-03-29 07:30:00 CEST",
        "Tue 2027-03-30 07:30:00 CEST",
        "Wed 2027-03-31 07:30:00 CEST",
    ]

    # A delivery that fails is tried again, and the research is not.
    receiver.status = 500
    first = json.loads(perdure("schedule", "run", name, "--watch", "--json"))
    assert first["outcome"] == "verified" and service.journal(first["id"], "start")[0]["job"]["network"]
    eventually(lambda: receiver.posts)
    receiver.status = 200
    [sent] = eventually(receiver.taken)
    assert sent["text"].endswith("Briefing 1. changed: prices.txt; unreachable: rivals.txt")
    assert "working notes" not in json.dumps(sent) and script.count == 3

    # Nothing new: no model call and no message.
    assert schedule.run()["cycles"] == 0 and script.count == 3
    assert len(service.get(f"/v1/notifiers/{name}/history")["items"]) == 1
    assert len(service.get(f"/v1/agents/{name}/memories", kind="episode")["items"]) == 1

    # An hour late, it runs once, with the last result and the corrected fact.
    correction = {"text": "The morning briefing is written for Oslo.", "reason": "the office moved"}
    service.post(f"/v1/agents/{name}/memories/{fact['id']}/correct", correction)
    prices.write_text("12")
    for hours, expected in [(1, "started"), (3, "missed")]:
        due = this_minute() - timedelta(hours=hours)
        perdure("schedule", "set", name, "-f", "schedule.toml", "--cron", daily_at(due), "--timezone", "UTC")
        schedule.sleep_through(due)
        assert schedule.history()[-1]["status"] == expected
    assert service.wait(schedule.history("started")[-1]["job"])["outcome"] == "verified"
    opening = json.dumps(script.requests[-1]["messages"][0])
    assert "Briefing 1." in opening and "written for Oslo" in opening and "written for Lisbon" not in opening

    # Three hours late, it reports the miss.
    eventually(lambda: len(receiver.taken()) == 3)
    assert "missed" in receiver.taken("schedule.missed")[0]["text"] and script.count == 6
    assert re.findall(r"missed|quiet|done: verified", perdure("schedule", "history", name)) == [
        *("missed", "done: verified", "quiet", "done: verified")
    ]
