"""What the memory tests share."""

import subprocess

import pytest

from perdure.store import Database, migrate


@pytest.fixture
async def database(database_url):
    await migrate(database_url)
    opened = await Database.open(database_url)
    yield opened
    await opened.close()


@pytest.fixture
def age(service, programs):
    """Lets days pass for one agent's memories."""

    def by(agent, days):
        earlier = f"at = at - interval '{days} days', touched_at = touched_at - interval '{days} days'"
        statement = f"UPDATE memories SET {earlier} WHERE owner = '{agent}'"
        psql = programs.postgres.with_name("psql")
        subprocess.run([psql, "-Xqc", statement, service.addresses.database_url], check=True)

    return by
