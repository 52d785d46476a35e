"""Ad hoc SQL answers from the views, and can do nothing else."""

import re
from pathlib import Path

import pytest

from perdure.errors import Conflict
from perdure.schema.queries import Query
from perdure.store import Database, migrate, queries
from tests.harness.messages_api import call, say
from tests.harness.talk import write

MANUAL = (Path(__file__).parents[2] / "docs/queries.md").read_text()


def rows(service, sql, **limits):
    return service.post("/v1/query", {"sql": sql, **limits})["rows"]


def test_the_views_show_calls_memory_and_lineage(service, model):
    agent = service.agent()
    wrapped = call("call_tool", name="read", arguments={"path": "b"})
    job = service.run(model.script(write("a"), wrapped, say("done")), agent=agent)["id"]
    fork = service.order(job, "fork", cycle=1, paused=True)["id"]
    service.post(f"/v1/agents/{agent}/clone", {"name": f"{agent}-2"})
    service.post(f"/v1/agents/{agent}-2/clone", {"name": f"{agent}-3"})

    calls = rows(
        service, f"SELECT tool, arguments ->> 'path', verdict FROM v_verdicts WHERE job = '{job}' ORDER BY seq;"
    )
    assert calls == [["write", "a", "landed"], ["read", "b", "failed"]]
    assert rows(service, f"SELECT cycle, written_by FROM v_journal WHERE job = '{fork}' AND kind = 'act'") == [[1, job]]
    assert rows(service, f"SELECT parent, relation, cycle FROM v_lineage WHERE child = '{fork}'") == [[job, "fork", 1]]
    assert rows(service, f"SELECT kind, source FROM v_memories WHERE agent = '{agent}'") == [["episode", f"job {job}"]]
    ancestors = f"""WITH RECURSIVE up (name) AS (
        SELECT '{agent}-3' UNION SELECT parent FROM v_lineage JOIN up ON child = name) SELECT name FROM up -- all"""
    assert service.cli("query", "-", input=ancestors).stdout.split() == ["name", f"{agent}-3", f"{agent}-2", agent]
    for example in re.findall(r"```sql\n((?:SELECT|WITH).*?)```", MANUAL, re.DOTALL):
        rows(service, example)
    service.order(fork, "cancel")


def test_an_answer_is_bounded_and_keeps_every_column(service):
    answer = service.post("/v1/query", {"sql": "SELECT n, n, NULL FROM generate_series(1, 9) n", "limit": 2})
    assert (answer["rows"], answer["truncated"]) == ([[1, 1, None], [2, 2, None]], True)
    assert rows(service, "SELECT repeat('x', 17000000)") == []


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM secrets", "permission denied"),
        ("SELECT * FROM tokens", "permission denied"),
        ("SELECT rolpassword FROM pg_authid", "permission denied"),
        ("SELECT pg_read_file('PG_VERSION')", "permission denied"),
        ("SELECT set_config('role', 'perdure', false)", "permission denied"),
        ("SELECT set_config('session_authorization', 'perdure', false)", "permission denied"),
        ("SELECT query_to_xml('SELECT * FROM secrets', true, true, '')", "permission denied"),
        ("SELECT pg_logical_emit_message(false, 'a', 'b')", "permission denied"),
        ("SELECT pg_advisory_lock(2, 0)", "permission denied"),
        ("DELETE FROM v_agents", "one SELECT"),
        ("WITH gone AS (DELETE FROM v_agents RETURNING name) SELECT * FROM gone", "top level"),
        ("SELECT 1; DELETE FROM v_agents", "multiple commands"),
        ("SELECT $1", "argument"),
        ("SELECT set_config('statement_timeout', '0', false), pg_sleep(600)", "was stopped"),
        ("WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r", "was stopped"),
    ],
)
def test_a_query_can_only_read_the_views_and_only_briefly(service, sql, cause):
    refusal = service.http.post("/v1/query", json={"sql": sql, "seconds": 0.5 if "stopped" in cause else 30})
    assert refusal.status_code == 422 and cause in refusal.text


def test_a_query_needs_the_admin_scope(service):
    token = service.post("/v1/tokens", {"name": "no-queries", "scope": "operate"})["token"]
    refusal = service.http.post("/v1/query", json={"sql": "SELECT 1"}, headers={"Authorization": f"Bearer {token}"})
    assert refusal.status_code == 403


async def test_without_createrole_only_a_harmless_login_will_do(database_url):
    def login(user):
        return database_url.replace("//perdure@", f"//{user}@")

    question = Query(sql="SELECT name FROM v_agents")
    async with Database.opened(database_url) as superuser:
        await superuser.execute("CREATE ROLE plain LOGIN; GRANT ALL ON SCHEMA public TO plain")
        await migrate(login("plain"))
        with pytest.raises(Conflict, match="may not make one"):
            await queries.answer(login("plain"), None, question)
        for mighty in ("plain", "perdure"):
            with pytest.raises(Conflict, match="no query is run"):
                await queries.answer(login("plain"), login(mighty), question)

        await superuser.execute(re.search(r"```sql\n(CREATE ROLE.*?)```", MANUAL, re.DOTALL)[1])
        assert (await queries.answer(login("plain"), login("perdure_reader"), question)).rows == [["default"]]
        await superuser.execute("GRANT pg_read_server_files TO perdure_reader")
        with pytest.raises(Conflict, match="pg_read_server_files"):
            await queries.answer(login("plain"), login("perdure_reader"), question)

        await superuser.execute("ALTER ROLE plain CREATEROLE")
        assert (await queries.answer(login("plain"), None, question)).rows == [["default"]]
