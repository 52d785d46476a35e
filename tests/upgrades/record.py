"""`make fixtures`: record workflow histories and a database, which every later version must be able to go on from."""

import asyncio
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from temporalio.client import Client

from perdure.schema.jobs import job_workflow_id
from tests.durability.evidence import reaches
from tests.harness.messages_api import MessagesApi, call, held, say
from tests.harness.service import Service, eventually
from workers.embedded.programs import ensure_postgres

FORMAT = 1
"""Raise this after a release, before recording again: what was released is kept, and must go on opening."""
HERE = Path(__file__).parent
HOST = "fixture"
APPEND = call("bash", command="echo x >> effects")
TOOL = "def two() -> int: return 2"
CHECKS = [{"kind": "file_contains", "path": "effects", "text": "x"}]


def reply(request):
    """Shared with the test that finishes the stored jobs."""
    if request.turn == 0:
        return call("wait", seconds=10**7) if "Sleep" in request.last_text else call("read", path=".")
    return APPEND if request.turn == 1 else say("done")


def park(service):
    """The jobs of the stored database."""
    patient = service.put("/v1/agents/patient", {"approval_seconds": 10**9})["name"]
    reaches(service, service.submit("Sleep, then append.", checks=CHECKS), "waiting", "timer")
    asking = service.submit("Ask, then append.", agent=patient, checks=CHECKS, require_approval=["bash"])
    reaches(service, asking, "blocked", "approval")
    service.post(f"/v1/agents/{patient}/pause")
    paused = service.submit("Pause, then append.", agent=patient, checks=CHECKS)
    service.order(paused, "step")
    service.post(f"/v1/agents/{patient}/resume")
    assert reaches(service, paused, "paused")["cycles"] == 1


def take_every_turn(service, model):
    """More jobs, so that the histories hold every branch of the workflows."""

    def temporal(verb, job, *arguments):
        command = ("workflow", verb, f"--workflow-id={job_workflow_id(job)}", *arguments)
        eventually(lambda: service.temporal(*command).returncode == 0)

    long = model.script(*(call("write", path=f"{n}", content="") for n in range(12)), call("wait", seconds=3), APPEND)
    assert service.run(long, checks=CHECKS)["outcome"] == "verified"

    holds = [held(APPEND) for _ in range(3)]
    signalled, cancelled, terminated = (service.submit(model.script(hold, call("read", path="."))) for hold in holds)
    assert all(hold.reached.wait(60) for hold in holds)
    temporal("signal", signalled, "--name=pause")
    holds[0].release()
    for order in ("step", "resume"):
        service.wait(signalled)
        temporal("signal", signalled, f"--name={order}")
    temporal("cancel", cancelled)
    temporal("terminate", terminated)
    for job, status in ((signalled, "done"), (cancelled, "cancelled"), (terminated, "failed")):
        reaches(service, job, status)


def start_the_other_workflows(service, model):
    """A tool's trial, an evolution, a schedule's ring, and a notification, which the model's stand-in turns away."""
    service.put("/v1/agents/default/tools/two", {"description": "Two.", "source": TOOL, "tests": [{"expected": 2}]})
    spec = {
        "situations": [{"world": "service-repair"}],
        "population": 4,
        "generations": 2,
        "seeds": 1,
        "limits": {"regulators": ["colony"]},
    }
    evolution = service.post("/v1/evolutions", spec)["id"]
    eventually(lambda: service.get(f"/v1/evolutions/{evolution}")["ended_at"], timeout=120)
    service.put("/v1/notifiers/nobody", {"url": f"{model.url}/nobody"})
    service.post("/v1/notifiers/nobody/test")
    script = model.script(say("done"))
    service.put("/v1/schedules/soon", {"every_seconds": 3, "job": {"goal": script.goal}})
    eventually(lambda: "RingWorkflow" in service.temporal("workflow", "list").stdout and script.count)
    service.post("/v1/schedules/soon/pause")


def save_database(service):
    dump = [ensure_postgres(service.settings).with_name("pg_dump"), "--no-owner", "--no-acl", "--restrict-key=fixture"]
    subprocess.run([*dump, "--file", HERE / f"format-{FORMAT}.sql", service.addresses.database_url], check=True)


async def save_histories(address):
    folder = HERE / f"format-{FORMAT}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    client = await Client.connect(address)
    executions = [execution async for execution in client.list_workflows()]
    executions.sort(key=lambda execution: execution.start_time)
    for number, execution in enumerate(executions):
        history = await client.get_workflow_handle(execution.id, run_id=execution.run_id).fetch_history()
        events = json.loads(history.to_json(), object_hook=_anonymous)
        text = json.dumps({"id": execution.id, "history": events}, separators=(",", ":"))
        (folder / f"{number:02}-{execution.workflow_type}.json").write_text(text + "\n")
    print(f"Recorded {len(executions)} histories and a database, as format {FORMAT}.")


def _anonymous(fields):
    """Without what names the machine that recorded it."""
    return {name: value for name, value in fields.items() if name not in ("identity", "stackTrace")}


def main():
    with tempfile.TemporaryDirectory(prefix="perdure-fixture-") as folder, MessagesApi() as model:
        model.untagged = model.script(reply, thinking=False)
        settings = {"PERDURE_HOST": HOST, "PERDURE_HISTORY_EVENTS": 60, "PERDURE_SLICE_SECONDS": 0}
        with Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key, **settings) as service:
            park(service.start())
            save_database(service)
            take_every_turn(service, model)
            start_the_other_workflows(service, model)
            asyncio.run(save_histories(service.addresses.temporal_address))


if __name__ == "__main__":
    main()
