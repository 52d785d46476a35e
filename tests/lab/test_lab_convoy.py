"""The convoy, training sets and the trained seat."""

import asyncio
import json
import subprocess
from collections import Counter
from itertools import count

import numpy as np
import pytest

from perdure.errors import Invalid
from perdure.lab import training_sets
from perdure.lab.convoy import network, runs
from perdure.lab.convoy.country import DEPOT, FAR, NEEDS, ROADS, distances, neighbours
from perdure.lab.convoy.runs import Convoy, Outing, replay, score
from perdure.lab.convoy.truth import Truth
from perdure.schema.examples import Example
from perdure_cli.lab import convoy as commands
from perdure_cli.service.children import command
from tests.harness.messages_api import call, calls, error, flaky, say
from tests.harness.service import eventually


def totals(arm, seeds, **variants):
    return sum((score(Outing(arm, seed, **variants))[0] for seed in seeds), Counter())


def test_the_map_has_the_stated_shape_and_no_seed_cuts_a_village_off():
    roads = frozenset(ROADS)
    assert len(roads) == 12 and sum(NEEDS.values()) == 30
    assert sorted(distances(roads, DEPOT)[village] for village in NEEDS) == [1, 2, 2, 3]
    assert all(len(neighbours(roads, village)) >= 2 for village in NEEDS)
    for truth in map(Truth, range(200)):
        assert max(distances(roads - set(truth.closing), DEPOT)[village] for village in NEEDS) < FAR


def test_each_fix_helps_and_a_warned_convoy_meets_a_lie_once_at_most():
    seeds = range(5)
    naive, warned, wary = (totals(arm, seeds) for arm in ("no_ledger", "shared_warnings", "wary"))
    assert naive["lies_acted_on"] > warned["lies_acted_on"] > wary["lies_acted_on"]
    assert warned["delivered"] == wary["delivered"] == 150 and naive["repeats"] and naive["wasted_trips"]
    assert warned["road_lies"] <= len(seeds) and not (warned["repeats"] or wary["gauge_lies"])
    assert totals("wary", range(2), breakdown=True, lossy=True)["delivered"] == 60


async def test_a_lying_road_is_caught_by_the_control_layer_and_a_seed_replays_exactly():
    seed = next(seed for seed in range(99) if Truth(seed).lying_road == "ash-depot")
    convoy = Convoy(Outing("shared_warnings", seed))
    await convoy.run()
    assert sum(player.facts.tally["drive"].get("lied", 0) for player in convoy.players.values()) == 1
    assert all(driver.mind.liars == {"ash-depot"} for driver in convoy.drivers.values())
    assert await replay(Outing("ledger", seed)) == await replay(Outing("ledger", seed))


@pytest.mark.parametrize(("closes_at", "lies"), [(5, 1), (6, 0)])
def test_wary_trucks_are_done_with_the_dead_end_by_the_fifth_tick(closes_at, lies):
    def fits(truth):
        lying = truth.lying_road
        return (lying, truth.closing[lying]) == ("ash-cedar", closes_at) and "cross-elm" in truth.closing

    counts = totals("wary", [next(seed for seed in count() if fits(Truth(seed)))])
    assert (counts["delivered"], counts["lies_acted_on"]) == (30, lies)


def test_a_model_drives_a_truck_one_action_a_tick_through_its_providers_trouble(model, monkeypatch, tmp_path):
    for variable, value in {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key}.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setenv("PERDURE_HOME", str(tmp_path))
    drive = call("drive", to="ash")
    script = model.script(flaky(error(529), then=calls(call("load"), drive)), drive, call("unload"), say("Done."))
    monkeypatch.setattr(runs, "prompt", lambda *_, **__: script.goal)
    convoy = Convoy(Outing("shared_warnings", 1, model="claude-sonnet-5-6", trucks=("truck1",)))
    assert asyncio.run(convoy.run())["delivered"] == 30
    facts = convoy.players["truck1"].facts
    assert (facts.tally["drive"], facts.tally["unload"]) == ({"failed": 1, "landed": 1}, {"unchecked": 1})
    assert facts.usage.usd > 0 == convoy.players["truck2"].facts.usage.usd


def test_the_shipped_network_drives_as_the_planner_does_on_seeds_that_it_never_saw():
    guided = totals("guided", range(5))
    assert guided["delivered"] == 150 and guided["agreed"] >= 0.99 * guided["decisions"]
    assert guided["planner_calls"] < 0.05 * guided["decisions"]


def test_a_network_is_trained_from_an_exported_set(tmp_path):
    lines = [line for seed in range(8) for line in score(Outing("wary", seed, export=True))[1].splitlines()]
    network.train(map(Example.model_validate_json, lines)).save(tmp_path / "small.npz")
    counts = score(Outing("trained", 0, weights=tmp_path / "small.npz"))[0]
    assert counts["delivered"] == 30 and counts["agreed"] == counts["decisions"]


@pytest.mark.parametrize("length", [0, 500])
def test_a_network_that_was_cut_short_is_refused(tmp_path, length):
    (tmp_path / "cut.npz").write_bytes(network.SHIPPED.read_bytes()[:length])
    with pytest.raises(Invalid, match="is not a network"):
        network.load(tmp_path / "cut.npz")


@pytest.mark.parametrize(
    ("arrays", "cause"), [((), "not a network"), ((np.eye(2), [0, 0]), "not a network"), (([0] * 200_000,), "unpacks")]
)
def test_a_network_whose_layers_do_not_fit_or_are_too_large_is_refused(tmp_path, monkeypatch, arrays, cause):
    monkeypatch.setattr("perdure.lab.network.LARGEST", 100_000)
    np.savez_compressed(tmp_path / "odd.npz", *arrays, moves=["a", "b"], cues=["wants live"])
    with pytest.raises(Invalid, match=cause):
        network.network.load(tmp_path / "odd.npz")


@pytest.mark.parametrize("options", [{"truck": ["truck1"]}, {"arm": ["trained"], "model": "scripted:moves.json"}])
def test_figures_that_would_pass_for_a_models_are_not_given(options):
    with pytest.raises(Invalid, match="model"):
        commands.convoy(seeds=1, **options)


def test_a_faulty_line_of_a_training_set_is_named(tmp_path):
    (tmp_path / "set.jsonl").write_text('\n{"job": "a"}\n')
    with pytest.raises(Invalid, match=r"line 2 of .*: agent"):
        list(training_sets.read(tmp_path / "set.jsonl"))


def test_cycles_that_a_rewind_undid_do_not_share_the_jobs_outcome(service, model):
    script = model.script(call("write", path="a", content="1"), call("write", path="b", content="2"), say("Done."))
    job = service.run(script, budget={"cycles": 2})["id"]
    service.order(job, "rewind", cycle=1)
    service.order(job, "cancel")
    eventually(lambda: service.get(f"/v1/jobs/{job}")["status"] == "cancelled")
    found = service.get(f"/v1/jobs/{job}/examples")["items"]
    assert [each["outcome"] for each in found[:2]] == ["cancelled", "abandoned"]


def test_the_command_prints_its_arms_as_json():
    arguments = ("lab", "convoy", "--seeds", "2", "--first-seed", "7", "--arm", "wary", "--json")
    assert json.loads(subprocess.check_output(command(*arguments)))["arms"]["wary"]["delivered"] == 60


def test_a_production_job_exports_with_its_verdicts_and_the_api_replays_a_run(service, model):
    script = model.script(say("Done."), call("write", path="a", content="1"), say("Now."))
    job = service.run(script, checks=[{"kind": "file_exists", "path": "a"}])
    examples = [json.loads(line) for line in service.cli("lab", "export", job["id"]).stdout.splitlines()]

    assert [(each["sent_back"], each["outcome"]) for each in examples] == [
        (True, "verified"),
        *[(False, "verified")] * 2,
    ]
    assert examples[1]["calls"][0]["verdict"] == "landed" and "not done yet" in examples[1]["told"][0]
    assert script.goal in examples[0]["system"]
    assert not any(service.get("/v1/lab/convoy/wary/3")["frames"][-1]["needs"].values())
