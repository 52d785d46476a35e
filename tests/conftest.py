"""Fixtures that every suite shares: real programs, a real database, and a real service."""

import shutil
import subprocess
import uuid
from contextlib import ExitStack

import pytest

from perdure.settings import Settings
from tests.harness.service import Service
from workers.embedded.postgres import Postgres
from workers.embedded.programs import ensure_programs


@pytest.fixture(scope="session")
def programs():
    return ensure_programs(Settings())


@pytest.fixture(scope="session")
def database_server(tmp_path_factory):
    server = Postgres(Settings(home=tmp_path_factory.mktemp("database")))
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder)


@pytest.fixture
def database_url(database_server, programs):
    """An empty database, not yet migrated."""

    def run(statement):
        subprocess.run([programs.postgres.with_name("psql"), "-Xqc", statement, database_server.url()], check=True)

    name = f"test_{uuid.uuid4().hex}"
    run(f"CREATE DATABASE {name}")
    yield database_server.url(name)
    run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def model():
    from tests.harness.messages_api import MessagesApi

    with MessagesApi() as api:
        yield api


@pytest.fixture(scope="session")
def service(tmp_path_factory, model):
    """Shared, so a test that stops or kills anything takes `make_service` instead."""
    with Service(tmp_path_factory.mktemp("service"), **_environment_for(model)) as shared:
        yield shared.start()


@pytest.fixture
def make_service(tmp_path_factory, model):
    """Makes services of the test's own. Keywords are environment variables; None unsets one."""

    def make(start=True, **env):
        own = services.enter_context(Service(tmp_path_factory.mktemp("service"), **_environment_for(model) | env))
        make.made.append(own)
        return own.start() if start else own

    make.made = []
    with ExitStack() as services:
        yield make


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        fixtures = getattr(item, "funcargs", None) or {}
        for value in [*fixtures.values(), *getattr(fixtures.get("make_service"), "made", [])]:
            if isinstance(value, Service):
                report.sections.append(("service logs", value.logs()))
    return report


def _environment_for(model):
    return {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key}
