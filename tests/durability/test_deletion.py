"""Deleting a job frees all that was its own, and nothing else."""

from pathlib import Path

from tests.durability.evidence import in_database, lines, reaches, sweep_now
from tests.harness.messages_api import call
from tests.harness.service import eventually

APPEND = call("bash", command="echo x >> effects")


def rows_of(service, job):
    async def count(database):
        tables = ("entries", "inbox", "approvals", "blobs")
        return sum([await database.fetchval(f"SELECT count(*) FROM {name} WHERE job = $1", job) for name in tables])

    return in_database(service.addresses.database_url, count)


def test_deletion_and_retention_free_a_jobs_rows_and_files_and_harm_no_other(make_service, model, tmp_path):
    service = make_service(PERDURE_RETENTION_DAYS=1)
    (given := tmp_path / "given").mkdir()
    managed, lender, expired, young = (service.run(model.script(APPEND)) for _ in range(4))
    guest = service.run(model.script(APPEND), workspace=given)
    borrower = service.submit(model.script(call("wait", seconds=3600), APPEND), workspace=lender["workspace"])
    reaches(service, borrower, "waiting", "timer")
    Path(managed["workspace"], "link").symlink_to(given)
    ageing = "UPDATE jobs SET created_at = created_at - $2::text::interval, ended_at = ended_at - $2::text::interval"
    in_database(
        service.addresses.database_url,
        lambda database: database.execute(f"{ageing} WHERE id = ANY($1)", [expired["id"], borrower], "25 hours"),
    )
    sweep_now(service)

    refused = service.http.delete(f"/v1/jobs/{borrower}")
    assert refused.status_code == 409 and "cancel it" in refused.json()["detail"]
    operator = {"Authorization": f"Bearer {service.post('/v1/tokens', {'name': 'o', 'scope': 'operate'})['token']}"}
    assert service.http.delete(f"/v1/jobs/{guest['id']}", headers=operator).status_code == 403
    assert rows_of(service, managed["id"])
    assert service.cli("delete", managed["id"], lender["id"], guest["id"]).returncode == 0
    assert service.http.delete(f"/v1/jobs/{guest['id']}").status_code == 404

    def left(folder):
        return {path.name for path in (service.home / folder).iterdir()}

    eventually(lambda: left("jobs") == {young["id"], borrower} and left("workspaces") == {young["id"], lender["id"]})
    assert {job["id"] for job in service.get("/v1/jobs")["items"]} == {young["id"], borrower}
    assert not any(rows_of(service, job["id"]) for job in (managed, lender, guest, expired))
    assert lines(guest) == ["x"]
    last = [service.get("/v1/audit", subject=job["id"])["items"][-1] for job in (guest, expired)]
    assert [(it["action"], it["actor"]) for it in last] == [("job.delete", "owner"), ("job.delete", "retention")]

    service.order(borrower, "steer", text="Wake up.")
    assert lines(reaches(service, borrower, "done")) == ["x", "x"]
    service.http.delete(f"/v1/jobs/{borrower}")
    eventually(lambda: left("workspaces") == {young["id"]})
