"""The inbox example: 5,000 messages, gated sends and deletes, and a worker killed in the middle of a send."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.catalog.helpers import decide, results, use
from tests.harness.messages_api import call, calls, say
from tests.harness.service import eventually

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


def test_an_inbox_is_cleaned_with_a_person_in_charge_and_a_kill_never_sends_twice(make_service, model, tmp_path):
    service, mailbox = make_service(), tmp_path / "mailbox.db"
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
    service.restart("worker")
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
