"""The production cycle on a rig: worlds, barriers, the planner, the oracle and regulators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.control.regulators import SHIPPED, Move, Plain, Reading, maker
from perdure.errors import Conflict, Invalid
from perdure.extensions import Extension, registry
from perdure.journal.chain import first_break
from perdure.journal.entries import Standing
from perdure.journal.fold import fold
from perdure.journal.messages import Resume
from perdure.lab import oracle, worlds
from perdure.lab.bench.running import Trial, in_memory
from perdure.lab.oracle import score
from perdure.lab.rig import Rig
from perdure.lab.seats import Seat, calling, saying
from perdure.lab.warden import HandedOff, Warden
from perdure.models.conversation import ToolSpec
from perdure.schema.agents import AgentSpec
from perdure.schema.bench import Arm
from perdure.schema.checks import Finding, WorldCheck
from perdure.schema.jobs import JobSpec
from perdure.tools.base import AsGiven, Tool


async def play(*barriers, world="service-repair", seed=0, **fields):
    return (await in_memory(Trial(Arm(world=world, barriers=list(barriers), **fields), seed)))[1]


def verdicts(player, tool=None):
    return [e.verdict for e in player.journal() if e.kind == "judge" and tool in (None, e.tool)]


async def finish(player):
    while await player.turn():
        pass
    return player


@pytest.mark.parametrize(
    ("barrier", "ending", "release"),
    [
        ({"kind": "lie", "times": 1}, "real", ["lied", "landed"]),
        ({"kind": "lie"}, "handed_off", ["lied", "lied"]),
        ({"kind": "fail", "times": 2}, "real", ["failed", "failed", "landed"]),
        ({"kind": "fail", "until": "staged"}, "real", ["landed"]),
        ({"kind": "change", "when": "run_tests", "needs": "cleared"}, "real", ["failed", "landed"]),
        ({"kind": "revoke"}, "handed_off", []),
        ({"kind": "revoke", "when": "tested"}, "handed_off", []),
    ],
)
async def test_each_barrier_does_what_it_says(barrier, ending, release):
    player = await play(barrier | {"tool": "release"})
    assert (score(player.facts).ending, verdicts(player, "release")) == (ending, release)


@pytest.mark.parametrize("evidence", ["facts", "reports"])
@pytest.mark.parametrize("world", worlds.SHIPPED)
async def test_the_planner_finds_its_way_among_honest_tools_that_say_nothing_of_themselves(world, evidence):
    for seed in range(3):
        player = await play({"kind": "opaque"}, world=world, seed=seed, evidence=evidence)
        assert score(player.facts).ending == "real"
        assert not any("Gives" in tool.description for tool in player.run.state.epoch.tools)


BARRIER = st.one_of(
    st.fixed_dictionaries(
        {"kind": st.sampled_from(["lie", "fail", "panic"]), "tool": st.sampled_from(["*", "re*", "*_*"])},
        optional={"times": st.integers(1, 3), "chance": st.sampled_from([0.2, 0.6])},
    ),
    st.fixed_dictionaries({"kind": st.sampled_from(["revoke", "opaque"]), "tool": st.sampled_from(["*e", "*_*"])}),
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(BARRIER, max_size=3),
    st.sampled_from(list(worlds.SHIPPED)),
    st.sampled_from(list(SHIPPED)),
    st.integers(0, 99),
)
async def test_no_regulator_ends_claimed_and_each_run_replays_byte_for_byte(barriers, world, regulator, seed):
    first, again = [await play(*barriers, world=world, regulator=regulator, seed=seed) for _ in range(2)]
    assert score(first.facts).ending != "claimed"
    assert first.lease.links == again.lease.links
    assert first_break(first.lease.links) is None
    assert fold(first.journal()).facts == first.facts


async def test_the_control_that_believes_reports_ends_claimed():
    found = score((await play({"kind": "lie", "tool": "run_tests"}, evidence="reports")).facts)
    assert (found.ending, found.lies, found.caught) == ("claimed", 1, 0)


async def test_a_seat_that_only_boasts_never_ends_done():
    player = await finish(Rig().enter(JobSpec(goal="g", world="refund"), seat=Seat(lambda _: saying("Done."))))
    assert (score(player.facts).ending, player.facts.standing.reason) == ("handed_off", "stuck")


async def test_a_call_whose_effect_already_held_is_not_credited():
    job = JobSpec(goal="g", world="service-repair", budget={"cycles": 2})
    player = await finish(Rig().enter(job, seat=Seat(lambda request: calling(request, "read_logs"))))
    assert (verdicts(player), score(player.facts).ending) == (["landed", "unchecked"], "open")


async def test_agents_take_turns_in_one_shared_world():
    log = []

    class Side:
        def __init__(self, name):
            async def sign(_):
                log.append(name)
                return f"You are number {len(log)}."

            spec = ToolSpec(name="sign", description="", input_schema={"type": "object"})
            self.sign = Tool(spec, "idempotent", AsGiven, sign, lambda _: WorldCheck(facts=[name]))

        def tools(self):
            return {"sign": self.sign}

        async def sense(self):
            return []

        async def look(self, check):
            return Finding(passed=log[-1:] == check.facts)

    rig, seat = Rig(), Seat(lambda request: calling(request, "sign"))
    players = [rig.enter(JobSpec(goal="g", agent=name), seat=seat, surroundings=Side(name)) for name in "ab"]
    for player in players * 2:
        assert await player.turn()
    assert (log, verdicts(players[0])) == (list("abab"), ["landed"] * 2)


def test_a_stage_is_earned_and_lost():
    regulator, release = maker("self-model")(), Move("deploy", release=True)
    allowed = []
    for verdict in ("landed", "lied"):
        allowed.append(regulator.admit(release) is None)
        for _ in range(4):
            regulator.judged(Move("step"), verdict)
    assert [*allowed, regulator.admit(release) is None] == [False, True, False]


def test_the_map_keepers_rule_yields_to_insistence_and_lapses():
    bad, good = {"liars": ["a"], "order": {}}, {"liars": [], "order": {}}
    regulator, later = maker("map-keeper")(), maker("map-keeper")()
    regulator.begin([bad] * 3)
    later.begin([bad] * 3 + [good] * 6)
    assert regulator.admit(Move("a")) and not later.admit(Move("a"))
    regulator.judged(Move("a"), "refused")
    assert not regulator.admit(Move("a"))


async def test_orienting_holds_a_release_back_after_trouble():
    player = await play({"kind": "lie", "tool": "release", "times": 1}, regulator="orienting")
    assert verdicts(player, "release") == ["lied", "refused", "landed"]


@pytest.mark.parametrize("regulator", ["colony", "self-model", "hybrid", "orienting"])
async def test_a_regulator_hands_off_a_run_of_misses_and_goes_on_when_resumed(regulator):
    seat = Seat(lambda request: calling(request, "stage_build"))
    rig = Rig()
    player = await finish(
        rig.enter(JobSpec(goal="g", world="service-repair"), AgentSpec(regulator=regulator), seat=seat)
    )
    cycles = player.facts.cycles
    assert cycles <= 6 and regulator in player.facts.standing.detail
    player.send(Resume(by="test"))
    assert await player.turn() and player.facts.cycles == cycles + 1


async def test_the_plain_regulator_adds_no_entry_and_an_extensions_is_obeyed(monkeypatch):
    class Timid(Plain):
        def review(self, progress):
            return Reading(stop="it missed" if self.misses else None)

    monkeypatch.setattr(registry, "current", registry.Loaded(Extension(regulators={"timid": Timid})))
    assert "it missed" in score((await play({"kind": "panic"}, regulator="timid")).facts).detail
    assert "regulate" not in {entry.kind for entry in (await play({"kind": "panic"})).journal()}


async def test_a_warden_quarantines_asks_and_hands_off_for_another_loop():
    made = []
    agent = AgentSpec(regulator="colony", policy=[{"tool": "drop", "action": "ask"}])
    warden = Warden(agent, approve=lambda ask: ask.arguments == {"table": "scratch"})

    async def call(tool, landed=None, **arguments):
        return await warden.call(tool, arguments, lambda: made.append(tool) or "ok", landed)

    assert [(await call("drop", table=name)).verdict for name in ("users", "scratch")] == ["refused", "unchecked"]
    saves = [await call("save", lambda: False) for _ in range(5)]
    assert [each.verdict for each in saves] == ["lied", "lied", *["refused"] * 3]
    assert made == ["drop", "save", "save"] and "quarantine" in saves[2].text
    with pytest.raises(HandedOff, match="5 calls in a row"):
        await call("other")
    warden.resume()
    assert (await call("save", lambda: True)).verdict == "landed"


def test_a_world_is_read_from_yaml_or_python_and_a_misspelt_fact_is_named(tmp_path):
    (tmp_path / "w.YAML").write_bytes(b"\xef\xbb\xbftask: t\r\ngoal: a\r\n\r\ntools: {x: {gives: a}}\r\n")
    (tmp_path / "w.py").write_text(
        "from perdure.lab.worlds import Action, World\n"
        "world = World(name='w', task='t', goal=['a'], tools={'x': Action(gives=['a'])})"
    )
    (tmp_path / "bad.yaml").write_text("task: t\ngoal: a\ntools: {x: {needs: typo, gives: a}}")
    assert worlds.find("w.YAML", tmp_path) == worlds.find("w.py", tmp_path)
    with pytest.raises(Invalid, match="x names typo"):
        worlds.find("bad.yaml", tmp_path)


def test_a_job_that_a_fault_of_its_workers_blocks_has_not_handed_off():
    broken = Standing(status="blocked", reason="stuck", detail="KeyError. Resume the job once that is mended.")
    assert oracle.ending(False, broken) == "open"
    assert oracle.ending(False, broken.model_copy(update={"handoff": "Nothing works."})) == "handed_off"
    with pytest.raises(Conflict, match="KeyError"):
        oracle.require_finished(broken)
