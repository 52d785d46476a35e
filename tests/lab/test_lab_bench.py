"""Batteries, gates, reports, the trainer and the exam, and the breeding of genomes."""

import asyncio
import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from perdure.errors import Conflict, Invalid
from perdure.lab.bench import battery, comparing, reports, running, statistics, training
from perdure.lab.evolution import genomes
from perdure.schema.agents import AgentSpec
from perdure.schema.bench import Arm
from perdure.schema.evolution import EvolutionSpec, Individual
from perdure_cli.main import app

EXAMPLE = Path(__file__).parents[2] / "examples/lab/repair.yaml"


def lab(*arguments):
    return CliRunner().invoke(app, ["lab", *map(str, arguments)], catch_exceptions=False)


def written(folder, arms, *hypotheses, seeds=8):
    stated = [
        {"statement": str(each), "falsifier": "f", "metric": "real"} | each for each in hypotheses or [{"at_least": 0}]
    ]
    fields = {"seeds": seeds, "defaults": {"world": "service-repair"}, "arms": arms, "hypotheses": stated}
    (folder / "battery.json").write_text(json.dumps(fields))
    return str(folder / "battery.json")


def test_wilsons_interval_is_the_textbooks():
    found = statistics.rate([1] * 8 + [0] * 2)
    assert (round(found.low, 3), round(found.high, 3)) == (0.49, 0.943)
    assert statistics.mean([1, 1, 1]).low is None


async def test_hypotheses_hold_fail_or_stay_mixed(tmp_path):
    arms = {"sound": {}, "broken": {"barriers": [{"kind": "fail"}]}}
    file = written(
        tmp_path,
        arms,
        {"arms": "sound", "at_least": 0.5},
        {"arms": "sound", "at_least": 0.99},
        {"arms": "broken", "minus": "sound", "at_least": 0},
        {"at_least": 1, "every_run": True},
    )
    found = (await battery.run(battery.read(file))).verdicts
    assert [each.verdict for each in found] == ["held", "mixed", "failed", "failed"]
    assert found[3].counterexample == "broken, seed 0"


async def test_nothing_is_reported_of_a_battery_that_tests_nothing(tmp_path):
    with pytest.raises(Invalid, match="no arm matches typo"):
        await battery.run(battery.read(written(tmp_path, {"a": {}}, {"arms": "a | typo", "at_least": 1})))
    with pytest.raises(Conflict, match="gives no reply"):
        await battery.run(battery.read(written(tmp_path, {"a": {"model": "scripted:absent.yaml"}})))


async def test_other_processes_give_the_same_journals():
    arm = Arm(world="refund", barriers=[{"kind": "lie", "chance": 0.3}], regulator="hybrid")
    trials = [running.Trial(arm, seed) for seed in range(5)]
    assert [one async for one in running.outcomes(trials, apart=True)] == [
        one async for one in running.outcomes(trials)
    ]


async def test_a_name_stays_text_in_the_page_and_the_sheet(tmp_path):
    results = await battery.run(battery.read(written(tmp_path, {"=<script>1</script>": {}}, seeds=1)))
    assert "<script>" not in reports.as_page(results)
    assert next(csv.DictReader(io.StringIO(reports.as_csv(results))))["arm"].startswith("'=")


def test_the_gate_fails_on_a_regression_and_on_an_arm_that_is_gone(tmp_path):
    assert lab("gate", written(tmp_path, {"a": {}}), "--out", tmp_path / "old").exit_code == 0
    old = tmp_path / "old/results.json"
    assert lab("compare", old, old).exit_code == 0
    for arms, change in (
        ({"a": {"barriers": [{"kind": "lie", "tool": "release"}], "evidence": "reports"}}, "claimed"),
        ({"a": {"barriers": [{"kind": "panic"}]}}, "cycles"),
        ({"b": {}}, "is no longer run"),
    ):
        gated = lab("gate", written(tmp_path, arms), "--baseline", old, "--out", tmp_path / "new", "--json")
        assert gated.exit_code == 1
        assert change in [each["what"] for each in json.loads(gated.stdout)["changes"] if each["direction"] == "worse"]
    assert comparing.read(tmp_path / "new/results.json").arms.keys() == {"b"}
    assert lab("gate", written(tmp_path, {"a": {}}, {"at_most": 0.1})).exit_code == 1


def test_the_example_battery_holds():
    assert lab("gate", EXAMPLE, "--seeds", 12).exit_code == 0


def test_a_trained_record_steers_clear_of_a_liar_and_the_exam_leaves_it_alone(tmp_path):
    record = tmp_path / "record.json"
    lab("train", "liar", "--out", record)
    trained = record.read_bytes()
    examined = lab("exam", record, "service-repair", "--barrier", "lie:patch_config", "--seeds", 10, "--json")
    arms = json.loads(examined.stdout)["arms"]
    assert arms["trained"]["lies"]["value"] == 0 < arms["untrained"]["lies"]["value"]
    assert record.read_bytes() == trained


async def test_a_record_carries_doubt_but_no_quarantine():
    *_, (_, _, record) = [step async for step in training.train(training.read("liar"))]
    arm = Arm(world="service-repair", record=record, barriers=[{"kind": "revoke", "tool": "roll_back"}])
    outcome, _ = await running.in_memory(running.Trial(arm, 0))
    assert (outcome.score.ending, outcome.score.refused) == ("real", 0)


def test_a_new_world_runs_as_it_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["new", "world", "site"]).exit_code == 0
    assert lab("run", "site.yaml", "--barrier", "lie:upload").exit_code == 0
    assert lab("run", "site.yaml", "--barrier", "lie:go_live,times=2").exit_code == 1


def test_a_run_in_memory_exports_with_its_verdicts(tmp_path):
    lab("run", "refund", "--barrier", "panic", "--export", tmp_path / "set.jsonl")
    first = json.loads((tmp_path / "set.jsonl").read_text().splitlines()[0])
    assert (first["calls"][0]["verdict"], first["outcome"]) == ("lied", "verified")


def test_a_battery_exports_a_set_on_which_a_network_learns_to_work_a_world_and_to_hand_off(tmp_path):
    flaky, dead = [{"kind": "fail", "chance": 0.2}], [{"kind": "fail", "tool": "release"}]
    arms = {"flaky": {"barriers": flaky}, "dead": {"barriers": dead}}
    arms["fooled"] = {"barriers": [{"kind": "lie"}], "evidence": "reports"}
    lab("battery", written(tmp_path, arms, seeds=4), "--export", tmp_path / "set.jsonl")
    last = json.loads((tmp_path / "set.jsonl").read_text().splitlines()[-1])
    assert (last["outcome"], last["ending"]) == ("verified", "claimed")

    lab("fit", tmp_path / "set.jsonl", "--out", tmp_path / "n.npz")
    seat = ("--model", f"network:{tmp_path / 'n.npz'}", "--seed", 77, "--json")
    for barriers, ending in (((), "real"), (("--barrier", "fail:release"), "handed_off")):
        assert json.loads(lab("run", "service-repair", *barriers, *seat).stdout)["ending"] == ending
    with pytest.raises(Conflict, match="not trained in this world"):
        asyncio.run(running.in_memory(running.Trial(Arm(world="refund", model=seat[1]), 0)))


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.integers(0, 10**6))
def test_no_genome_leaves_the_limits_or_widens_a_permission(seed):
    limits = {"regulators": ["plain", "colony"], "tools": ["roll_back"], "dialectic": 1, "fragments": ["Be brief."]}
    spec = EvolutionSpec(situations=[{"world": "service-repair"}], limits=limits, seed=seed, mutation=0.5)
    rule = {"tool": "bash", "action": "ask"}
    agent = AgentSpec(regulator="self-model", releases=["deploy"], critic=True, tools=["read"], policy=[rule])
    ranked = [Individual(genome=genome, runs=1, real=1, cost=1) for genome in genomes.breed(spec, agent, [], 1)]
    bred = genomes.breed(spec, agent, ranked, 2)
    assert bred == genomes.breed(spec, agent, ranked, 2) and bred[0] == ranked[0].genome
    for genome in bred:
        fields = genomes.expressed(genome, genomes.original(spec, agent), agent)
        assert fields.keys() <= {"dialectic", "persona", "policy"} and genome.dialectic <= 1
        *added, kept = fields.get("policy", agent.policy)
        assert kept == agent.policy[0] and all(each.action == "deny" for each in added)


@pytest.mark.soak
@pytest.mark.timeout(1200)
async def test_the_shipped_battery_finds_what_the_manual_says():
    found = (await battery.run(battery.read("regulators"))).verdicts
    assert [each.verdict for each in found] == ["held"] * 8 + ["failed"] * 2
