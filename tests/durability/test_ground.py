"""A job's folders go missing, or the API dies between an order's row and its signal."""

import shutil

from perdure.journal.messages import Cancel
from perdure.store import inbox, queue
from tests.durability.evidence import in_database, lines, reaches, sweep_now, verdicts
from tests.harness.messages_api import call
from tests.harness.service import eventually

APPEND = call("bash", command="echo x >> effects")


def approve(service, job):
    [approval] = service.get("/v1/approvals", job=job)["items"]
    service.post(f"/v1/approvals/{approval['id']}", {"approve": True})


def test_a_job_whose_workspace_is_gone_waits_until_it_is_put_back(service, model, tmp_path):
    (workspace := tmp_path / "workspace").mkdir()
    job = service.run(model.script(APPEND), workspace=workspace, require_approval=["bash"])["id"]
    workspace.rename(tmp_path / "away")
    approve(service, job)
    assert "is gone" in reaches(service, job, "blocked", "stuck")["detail"]
    (tmp_path / "away").rename(workspace)
    service.order(job, "resume")
    assert lines(reaches(service, job, "done")) == ["x"]


def test_a_command_whose_host_lost_its_records_is_unknown_and_runs_again_only_if_a_person_says(service, model):
    command = call("bash", command="echo x >> effects; until [ -e go ]; do sleep 0.05; done")
    job = service.submit(model.script(command, command))
    eventually(lambda: lines(service.job(job)))
    shutil.move(service.home / "jobs" / job, service.folder / job)
    blocked = reaches(service, job, "blocked", "approval")
    assert "may already have taken effect" in blocked["detail"]
    assert (lines(blocked), verdicts(service, job)) == (["x"], ["unknown"])
    service.order(job, "cancel")


def test_a_cancel_whose_signal_was_never_sent_still_interrupts_a_command(service, model):
    job = service.submit(model.script(call("bash", command="echo x >> effects; sleep 600", timeout=600)))
    eventually(lambda: lines(service.job(job)))
    in_database(service.addresses.database_url, lambda database: inbox.send(database, job, Cancel(by="owner")))
    in_database(service.addresses.database_url, lambda database: queue.owe(database, [job]))
    sweep_now(service)
    reaches(service, job, "cancelled")
