"""The work ledger: atomic claims, signatures, and whose turn it is."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.errors import Conflict
from perdure.schema.jobs import JobSpec
from perdure.schema.teams import LedgerEntry
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database, jobs, migrate
from perdure.store import ledger as rows
from perdure.teams import signing
from perdure.teams.ledger import Ledger
from perdure.teams.turns import QUIET, open_proposal, reason_to_move

NOW = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture
async def ledger(database_url, tmp_path):
    await migrate(database_url)
    database = await Database.open(database_url, connections=20, patience=120)
    place = jobs.Placement("host", Path("/work"), False, Path("/folder"))
    await jobs.create(database, "team", JobSpec(goal="x"), place, None, "")
    yield Ledger(database, Vault(Settings(home=tmp_path)), "team")
    await database.close()


async def test_200_claimants_on_1000_tasks_never_share_one(ledger):
    await ledger.post_tasks("leader", [f"Task {number}" for number in range(1000)])

    async def claim_all(agent):
        claimed = []
        while task := await ledger.claim(agent):
            claimed.append((task.id, agent))
        return claimed

    claims = sorted(claim for each in await asyncio.gather(*(claim_all(f"a{n}") for n in range(200))) for claim in each)
    assert [task for task, _ in claims] == list(range(1, 1001))
    assert sorted((entry.task, entry.writer) for entry in await ledger.read() if entry.kind == "claim") == claims


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [
        ("data", {"text": "All is well."}, "not what was signed"),
        ("writer", "two", "not one that the service endorsed"),
        ("signature", "zz", "not what was signed"),
        (None, None, "missing"),
    ],
)
async def test_a_tampered_entry_is_refused(ledger, field, value, fault):
    for writer, once in (("two", "0"), ("one", "1"), ("one", "2")):
        await ledger.write(writer, "warning", once, text="The gauge lies.")
    assert len(await ledger.read()) == 3
    body = json.loads(await ledger.database.fetchval("DELETE FROM ledger WHERE once = '1' RETURNING body"))
    if field:
        insert = (
            "INSERT INTO ledger (n, team, writer, seq, body) OVERRIDING SYSTEM VALUE VALUES (2, 'team', 'one', 1, $1)"
        )
        await ledger.database.execute(insert, json.dumps(body | {field: value}))
    with pytest.raises(Conflict, match=fault):
        await ledger.read()


async def test_the_latest_entries_are_read_and_checked_without_the_rest(ledger):
    for once in "12345":
        await ledger.write("one", "warning", once, text="The gauge lies.")
    await ledger.database.execute("DELETE FROM ledger WHERE once = '2'")
    assert [entry.seq for entry in await ledger.read(3)] == [3, 4, 5]
    with pytest.raises(Conflict, match="missing"):
        await ledger.read(4)


async def test_a_revoked_key_keeps_its_past_and_signs_nothing_more(ledger):
    await ledger.write("one", "offer", "1", text="Before.")
    stolen = await ledger._key_of(ledger.database, "one")
    await rows.revoke_key(ledger.database, "one")
    await ledger.write("one", "offer", "2", text="After.")
    first, second = await ledger.read()
    assert first.key != second.key

    await rows.append(ledger.database, signing.sign(second.model_copy(update={"seq": 3}), stolen), None)
    with pytest.raises(Conflict, match="revoked"):
        await ledger.read()


def entry(writer, kind, signature="", **data):
    return LedgerEntry(team="team", writer=writer, seq=1, kind=kind, data=data, at=NOW, signature=signature)


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 7).flatmap(lambda size: st.permutations(range(size))), st.integers(0, 3))
def test_a_cycle_of_waits_has_exactly_one_mover(order, hangers_on):
    size = len(order)
    waits = [entry(f"m{n}", "wait", **{"for": f"m{(n + 1) % size}"}) for n in order]
    waits += [entry(f"h{n}", "wait", **{"for": "m0"}) for n in range(hangers_on)]
    ledger = [*waits, entry("m0", "progress")]
    assert [wait.writer for wait in waits if reason_to_move(ledger, wait.writer, NOW)] == [f"m{order[-1]}"]


def test_a_wait_ends_with_an_answer_a_proposal_or_a_long_silence():
    waiting = [entry("one", "wait", **{"for": "two"})]
    assert reason_to_move(waiting, "one", NOW + timedelta(minutes=9)) is None
    assert reason_to_move(waiting, "one", NOW + QUIET) == "quiet"
    assert reason_to_move([*waiting, entry("two", "artifact")], "one", NOW) == "answered"

    rivals = [*waiting, entry("three", "proposal", "b", seen=1), entry("four", "proposal", "a", seen=1)]
    assert open_proposal(rivals).writer == "four"
    assert [reason_to_move(rivals, member, NOW) for member in ("one", "three")] == ["asked", "asked"]
    assert open_proposal([*rivals, entry("three", "proposal", "z", seen=3)]).writer == "three"
    objected = [*rivals, entry("one", "object"), entry("four", "wait", **{"for": "two"})]
    assert reason_to_move(objected, "four", NOW) == "objected"
