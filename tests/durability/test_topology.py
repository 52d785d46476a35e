"""What docker-compose.yml and the Kubernetes manifests start, as separate processes: no `perdure up`, and TLS."""

import asyncio
import subprocess
from pathlib import Path

import pytest
import yaml
from cryptography.fernet import Fernet

from perdure.errors import Unavailable
from perdure.settings import Settings
from tests.durability.evidence import lines, reaches
from tests.durability.front_door import front_door, issue
from tests.harness.messages_api import call
from tests.harness.service import eventually
from workers.embedded.ports import free_port
from workers.embedded.programs import ensure_packages
from workers.embedded.temporal import PORTS_FILE, Temporal
from workflows.connection import connect

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
GATED = call("bash", command="echo ${#KEY} >> effects; until [ -e go ]; do sleep 0.05; done")


@pytest.fixture
def temporal(tmp_path, programs):
    """With a namespace that has none of our search attributes, as a new one would."""
    (tmp_path / PORTS_FILE).write_text(f"[{free_port()}, {free_port()}]")
    server = Temporal(Settings(home=tmp_path))
    server.start()
    try:
        create = ["operator", "namespace", "create", "--namespace=team", f"--address={server.address}"]
        subprocess.run([programs.temporal, *create, "--disable-config-file"], check=True)
        yield server
    finally:
        server.stop()


def test_apis_and_workers_on_several_hosts_share_postgres_and_a_temporal_behind_tls(
    make_service, model, database_url, temporal, tmp_path
):
    server, client = issue(tmp_path, "server"), issue(tmp_path, "client")
    with front_door(temporal.address, server, client[0]) as (address, keys):
        for partial in ({}, {"temporal_tls": True}, {"temporal_tls_ca": server[0]}):
            with pytest.raises(Unavailable):
                asyncio.run(connect(Settings(temporal_address=address, **partial)))

        # Compose leaves a variable empty where the operator has not set it.
        given = {name: "" if value[0] == "$" else value for name, value in COMPOSE["api"]["environment"].items()}
        given |= {
            "ANTHROPIC_API_KEY": model.key,
            "PERDURE_DATABASE_URL": database_url,
            "PERDURE_SECRET_KEY": Fernet.generate_key().decode(),
            "PERDURE_TEMPORAL_ADDRESS": address,
            "PERDURE_TEMPORAL_NAMESPACE": "team",
            "PERDURE_TEMPORAL_API_KEY": "the-temporal-api-key",
            "PERDURE_TEMPORAL_TLS_CA": server[0],
            "PERDURE_TEMPORAL_TLS_CERT": client[0],
            "PERDURE_TEMPORAL_TLS_KEY": client[1],
        }
        here = make_service(start=False, **given)
        there = make_service(start=False, **given | {"PERDURE_HOST": "far", "PERDURE_TOKEN": here.token})
        # All at once, so that they race to migrate the database and to ready the namespace.
        first, far = here.spawn(*COMPOSE["worker"]["command"]), there.spawn("worker")
        here.spawn(COMPOSE["api"]["command"][0])
        there.spawn("api")
        for api in (here, there):
            eventually(lambda api=api: len(api.workers()) == 2, 120)

        here.put("/v1/secrets/KEY", {"value": "12345678"})
        near, distant = (here.submit(model.script(GATED), secrets=["KEY"], host=host) for host in (None, "far"))
        for job, host in ((near, here), (distant, there)):
            assert Path(there.job(job)["workspace"]).is_relative_to(host.home)
            eventually(lambda job=job: lines(there.job(job)))

        here.spawn(*COMPOSE["worker"]["command"])
        for worker in (first, far):
            worker.terminate()
        assert [first.wait(60), far.wait(60)] == [0, 0]
        for job in (near, distant):
            Path(here.job(job)["workspace"], "go").touch()
        assert lines(reaches(there, near, "done")) == ["8"]
        assert "host far" in reaches(here, distant, "waiting", "no_worker")["detail"]
        there.spawn("worker")
        assert lines(reaches(here, distant, "done")) == ["8"]

        assert keys == {"Bearer the-temporal-api-key"}
        here.env["PERDURE_TEMPORAL_ADDRESS"] = temporal.address
        listing = ("workflow", "list", "--namespace=team", "--query=PerdureStatus='done'")
        eventually(lambda: here.temporal(*listing).stdout.count("JobWorkflow") == 2)
        for service in (here, there):
            service.kill()


@pytest.mark.soak
def test_compose_and_kustomize_accept_the_deployment_files():
    tools = ensure_packages("deployment", "docker-compose", "kubernetes-client") / "bin"
    subprocess.run([tools / "docker-compose", "--profile=traces", "config", "--quiet"], cwd=ROOT, check=True)
    subprocess.run([tools / "kubectl", "kustomize", "deploy/kubernetes"], cwd=ROOT, check=True)
