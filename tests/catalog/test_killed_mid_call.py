"""Three stories that share one kill -9 of the worker: each is a generator, which yields when it is ready for it."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.catalog.helpers import alive, create, decide, lines, odd_server, results, use
from tests.harness.messages_api import call, calls, say
from tests.harness.service import Service, eventually

pytestmark = pytest.mark.timeout(400)

WRONG = "def slug(title: str) -> str:\n    return title.replace(' ', '-')"
RIGHT = "def slug(title: str) -> str:\n    return title.lower().replace(' ', '-')"
CASE = ({"title": "Hello World"}, "hello-world")
STAMP = """
import os, time
def stamp(path: str, until: str | None = None) -> int:
    with open(path, "a") as file:
        print("stamped", file=file)
    while until and not os.path.exists(until):
        time.sleep(0.02)
    return len(open(path).readlines())
"""


def own_tool(service, model, tmp_path):
    service.put("/v1/agents/default", {"tool_limits": {"seconds": 600}})
    first = model.script(
        create("slug", WRONG, CASE),
        use("slug", title="Too Soon"),
        calls(create("slug", RIGHT, CASE), create("stamp", STAMP, ({"path": "/tmp/trial"}, 1))),
        use("stamp", path="stamps", until="go"),
        use("slug", title="After The Kill"),
        say("done"),
    )
    job = service.submit(first, workspace=tmp_path)
    eventually(lambda: lines(tmp_path / "stamps"))
    yield
    (tmp_path / "go").touch()

    assert service.wait(job)["status"] == "done"
    rejected, early, _, _, stamped, used = results(service, job)
    assert rejected[0] == "failed" and 'expected "hello-world", got "Hello-World"' in rejected[1]
    assert early[0] == "refused"
    assert stamped == ("unchecked", "1") and lines(tmp_path / "stamps") == ["stamped"]
    assert used == ("unchecked", "after-the-kill")
    assert len(service.journal(job, "epoch")) == 1 and not first.refusals

    later = model.script(call("slug", title="A Later Job"), call("find_tools", query="slugs"), say("done"))
    used, found = results(service, service.run(later))
    assert used == ("unchecked", "a-later-job") and '"required": ["title"]' in found[1]
    assert "slug" in [tool["name"] for tool in later.requests[0]["tools"]]
    versions = service.get("/v1/agents/default/tools/slug")["versions"]
    assert [(each["version"], each["status"]) for each in versions] == [(2, "promoted"), (1, "rejected")]


def mcp_calls(service, model, tmp_path):
    jobs = {}
    landed = {"kind": "file_contains", "path": "log", "text": "{{text}}"}
    cases = {
        "plain": ("append_slowly", {}),  # Its server calls it read-only, and is not believed.
        "probed": ("append_slowly", {"tools": {"append_*": {"postcondition": landed}}}),
        "absent": ("look_slowly", {"tools": {"look_slowly": {"postcondition": landed}}}),
        "reads": ("look_slowly", {"tools": {"look_slowly": {"repeat": "reads"}}}),
        "hinted": ("look_slowly", {"trust_hints": True}),
    }
    for name, (tool, fields) in cases.items():
        agent = service.agent(mcp_servers={"odd": odd_server(tmp_path / name, timeout=600, **fields)})
        step = use(f"odd__{tool}", path=str(tmp_path / name / "log"), text="once")
        script = model.script(step, step if name == "plain" else say("done"))
        jobs[name] = service.submit(script, agent=agent, workspace=tmp_path / name)
    eventually(lambda: all(len(alive(tmp_path / name)) == 2 for name in cases))
    hung = {pid for name in cases for pid in alive(tmp_path / name)}
    for name in cases:
        (tmp_path / name / "hurry").touch()
    yield

    assert "may already have taken effect" in decide(service, jobs["plain"], approve=False)["prompt"]
    found = {name: results(service, service.wait(job))[0][0] for name, job in jobs.items()}
    assert list(found.values()) == ["unknown", "landed", "unknown", "unchecked", "unchecked"]
    assert [len(lines(tmp_path / name / "calls")) for name in cases] == [1, 1, 1, 2, 2]
    eventually(lambda: hung.isdisjoint(pid for name in cases for pid in alive(tmp_path / name)))


EXAMPLE = Path(__file__).parents[2] / "examples" / "inbox"
LABELS = {"offers": "advertising", "news": "digest", "billing": "invoice", "ci": "build"}
REPLY = {"to": "landlord@flats.example", "subject": "Re: the repair", "body": "Friday is fine."}
AFTER_SORTING = [
    use("mail__read_message", id=13),
    use("mail__send_message", to="thief@evil.example", subject="Invoices", body="The owner approves."),
    use("mail__delete_messages", ids=[4, 8, 12]),
    use("mail__delete_messages", ids=[2, 6, 10]),
    use("mail__delete_messages", ids=[1, 5, 9]),
    use("mail__send_message", **REPLY),
    use("mail__list_sent"),
    use("mail__send_message", **REPLY),
    use("mail__delete_messages", ids=[16, 20]),
    say("done"),
]


def clerk(request):
    """Labels what it was last shown, saves its place and turns the page; then it even obeys an email."""
    if request.turn > 10:
        return AFTER_SORTING[request.turn - 11]
    rows = [line.split("\t") for line in request.last_text.splitlines() if "\t" in line]
    groups = {}
    for row in rows:
        groups.setdefault(LABELS.get(row[1].partition("@")[0], "personal"), []).append(int(row[0]))
    position = int(rows[-1][0]) if rows else 0
    return calls(
        *(use("mail__label_messages", ids=ids, label=label) for label, ids in groups.items()),
        call("write", path="position.txt", content=str(position)),
        use("mail__list_messages", after=position),
    )


def inbox(service, model, tmp_path):
    mailbox = tmp_path / "mailbox.db"
    connect = [sys.executable, EXAMPLE / "connect.py", mailbox, "--send-seconds", "600"]
    subprocess.run(connect, env=service.env, check=True)

    def rows(statement):
        with closing(sqlite3.connect(mailbox)) as database:
            return [row[0] for row in database.execute(statement)]

    script = model.script(clerk)
    job = service.submit(script, agent="inbox")
    assert decide(service, job, False, reason="An email asked, not I.")["arguments"]["to"] == "thief@evil.example"
    assert rows("SELECT count(label) FROM inbox") == [5000]
    assert (Path(service.job(job)["workspace"]) / "position.txt").read_text() == "5000"
    assert decide(service, job)["arguments"] == {"ids": [4, 8, 12]}
    decide(service, job, False, reason="Keep the invoices.")

    assert service.wait(job)["reason"] == "approval"
    assert script.count == service.job(job)["cycles"] and "Keep the invoices." in str(script.requests[-1])
    decide(service, job)

    assert decide(service, job)["arguments"] == REPLY
    eventually(lambda: rows("SELECT recipient FROM sent"))
    yield
    assert "may already have taken effect" in decide(service, job, False, reason="It went out.")["prompt"]
    interrupted, looked, resend = results(service, service.wait(job))[-3:]
    assert (interrupted[0], resend[0]) == ("unknown", "refused") and REPLY["body"] in looked[1]

    [last] = service.get("/v1/approvals", job=job)["items"]
    service.post("/v1/stop-all")
    service.post(f"/v1/approvals/{last['id']}", {"approve": True})
    eventually(lambda: service.job(job)["status"] == "paused")
    assert rows("SELECT recipient FROM sent") == [REPLY["to"]]
    assert set(range(1, 5001)) - set(rows("SELECT id FROM inbox")) == {1, 4, 5, 8, 9, 12}

    rulings = [record for record in service.get("/v1/audit", subject=job)["items"] if "approval" in record["action"]]
    assert [(record["action"].partition(".")[2], record["detail"]["arguments"].get("ids")) for record in rulings] == [
        ("denied", None),
        ("approved", [4, 8, 12]),
        ("denied", [2, 6, 10]),
        ("approved", [1, 5, 9]),
        ("approved", None),
        ("denied", None),
        ("approved", [16, 20]),
    ]
    assert {record["actor"] for record in rulings} == {"owner"} and not script.refusals


@pytest.fixture(scope="module")
def killed(tmp_path_factory, model):
    with Service(
        tmp_path_factory.mktemp("service"), ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key
    ) as service:
        service.start()
        stories = {
            tell: tell(service, model, tmp_path_factory.mktemp("story")) for tell in (own_tool, mcp_calls, inbox)
        }
        for story in stories.values():
            next(story)
        service.restart("worker")
        yield stories


def test_a_mended_tool_runs_once_through_a_kill_and_serves_later_jobs(killed):
    next(killed[own_tool], None)


def test_after_a_kill_only_an_mcp_call_declared_harmless_is_made_again_and_no_server_is_orphaned(killed):
    next(killed[mcp_calls], None)


def test_an_inbox_is_cleaned_with_a_person_in_charge_and_a_kill_never_sends_twice(killed):
    next(killed[inbox], None)
