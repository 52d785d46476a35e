"""Today's code goes on from what earlier versions left in Temporal and in Postgres."""

import ast
import hashlib
import importlib
import json
import pkgutil
import subprocess
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions
from temporalio.workflow import NondeterminismError

import workflows
from perdure.schema.jobs import JobSpec
from perdure.store import restoring
from perdure.workspace import runner
from tests.durability.evidence import broken_chains, in_database, lines, reaches
from tests.harness.messages_api import MessagesApi
from tests.upgrades.record import HERE, HOST, reply

HISTORIES = sorted(HERE.glob("format-*/*.json"))


def defined():
    modules = [importlib.import_module(f"workflows.{found.name}") for found in pkgutil.iter_modules(workflows.__path__)]
    return {it for module in modules for it in vars(module).values() if hasattr(it, "__temporal_workflow_definition")}


def replayer():
    """Workers run workflows outside Temporal's sandbox, for speed. This is where they are held to its rules."""
    restrictions = SandboxRestrictions.default.with_passthrough_modules("activities", "perdure")
    return Replayer(workflows=list(defined()), workflow_runner=SandboxedWorkflowRunner(restrictions=restrictions))


def history(text):
    recorded = json.loads(text)
    return WorkflowHistory.from_json(recorded["id"], recorded["history"])


async def test_every_recorded_history_replays():
    async def recorded():
        for file in HISTORIES:
            yield history(file.read_text())

    assert not (await replayer().replay_workflows(recorded())).replay_failures
    assert {file.stem.partition("-")[2] for file in HISTORIES} >= {workflow.__name__ for workflow in defined()}
    everything = "".join(file.read_text() for file in HISTORIES)
    for event in ("CONTINUED_AS_NEW", "SIGNALED", "CANCELED", "FAILED", "COMPLETED", "TERMINATED"):
        assert f"EVENT_TYPE_WORKFLOW_EXECUTION_{event}" in everything


async def test_a_workflow_that_no_longer_matches_its_history_is_caught():
    text = next(text for file in HISTORIES if '"name":"verify"' in (text := file.read_text()))
    with pytest.raises(NondeterminismError):
        await replayer().replay_workflow(history(text.replace('"name":"verify"', '"name":"another"')))


def test_a_request_is_written_as_it_was_so_that_its_idempotency_key_still_holds():
    item = {"title": "One", "checks": [{"kind": "file_exists", "path": "a"}]}
    spec = JobSpec(goal="Fix it.", checks=[{"kind": "command", "command": "pytest"}], items=[item])
    written = json.dumps(spec.model_dump(mode="json"), sort_keys=True).encode()
    assert hashlib.sha256(written).hexdigest() == "81a9c1b63eaf50f46765b470c7ddbab6e7c41d18d6080d45b5a9940c5b85b84f"


def test_a_runner_that_outlives_an_upgrade_has_no_module_left_to_find():
    folder = Path(runner.__file__).parent
    assert (folder / "get.py").exists()  # Those of 0.1.0 still have this one.
    for file in folder.rglob("*.py"):
        imports = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
        assert not any(node.level and node.col_offset for node in imports), file


@pytest.mark.parametrize("dump", sorted(HERE.glob("format-*.sql")), ids=lambda dump: dump.stem)
def test_jobs_that_were_stored_asleep_asking_and_paused_all_finish(make_service, database_url, programs, dump):
    psql = [programs.postgres.with_name("psql"), "-Xq", "--set=ON_ERROR_STOP=1", "--file", dump, database_url]
    subprocess.run(psql, check=True, stdout=subprocess.DEVNULL)

    async def settle_in(database):
        """All that ties the rows to the machine that recorded them: its paths, and its clock."""
        old = Path(await database.fetchval("SELECT home FROM workers"))
        await database.execute("UPDATE jobs SET owner = 0")
        await restoring.move(database, HOST, old, HOST, service.home)
        for row in await database.fetch("SELECT workspace, folder FROM jobs"):
            for folder in row:
                Path(folder).mkdir(parents=True)

    with MessagesApi() as model:
        model.untagged = model.script(reply, thinking=False)
        keys = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key}
        service = make_service(start=False, PERDURE_DATABASE_URL=database_url, PERDURE_HOST=HOST, **keys)
        in_database(database_url, settle_in)
        jobs = {job["goal"].split(",")[0]: job for job in service.start().get("/v1/jobs")["items"]}
        found = {goal: job["status"] for goal, job in jobs.items()}
        assert found == {"Sleep": "waiting", "Ask": "blocked", "Pause": "paused"}

        [approval] = service.get("/v1/approvals", job=jobs["Ask"]["id"])["items"]
        service.post(f"/v1/approvals/{approval['id']}", {"approve": True})
        service.order(jobs["Pause"]["id"], "resume")
        service.order(jobs["Sleep"]["id"], "steer", text="Wake up.")
        for job in jobs.values():
            ended = reaches(service, job["id"], "done")
            assert (ended["outcome"], lines(ended)) == ("verified", ["x"])
        assert not model.refusals and not broken_chains(service, [job["id"] for job in jobs.values()])
