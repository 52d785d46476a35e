"""Reading a battery, whose hypotheses are fixed before anything runs, and running it."""

from collections.abc import Callable
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from perdure.control import regulators
from perdure.documents import read_document
from perdure.errors import Invalid
from perdure.lab import training_sets, worlds
from perdure.lab.bench.results import Results, Row, matches, summarise
from perdure.lab.bench.running import Trial, know, outcomes
from perdure.lab.desk import Desk
from perdure.lab.files import from_file, locate, named
from perdure.models.names import anchored, is_keyless
from perdure.models.registry import validate_name
from perdure.schema.bench import MOST_RUNS, Arm, Battery
from perdure.schema.worlds import TrackRecord

SHIPPED = Path(__file__).with_name("batteries")
MOST_ARMS = 2000


def read(name: str, **changes: int | None) -> Battery:
    """An arm is `defaults`, with its own fields over them; a `matrix` adds one for each choice from all its axes."""
    file = locate(name, SHIPPED)
    fields = named(file) | read_document(file) | {key: value for key, value in changes.items() if value is not None}
    defaults, listed = (_table(fields.pop(key, {}), key) for key in ("defaults", "arms"))
    arms = _expanded(fields.pop("matrix", [])) | listed
    found: dict[str, Any] = {}
    resolved = {
        str(arm): resolve(defaults | _table(own, f"arms.{arm}"), file.parent, found) for arm, own in arms.items()
    }
    return from_file(Battery, file, fields | {"arms": resolved})


def resolve(arm: Any, folder: Path, found: dict[str, Any]) -> Any:
    """Put worlds, records and scripts in place of their paths, which count from `folder`. `found` saves rereading."""
    if not isinstance(arm, dict):
        return arm
    arm = dict(arm)
    for field, load in (("world", worlds.find), ("record", lambda path, folder: read_record(folder / path))):
        if isinstance(path := arm.get(field), str):
            key = f"{field} {path}"
            arm[field] = found[key] = found.get(key) or load(path, folder)
    if "model" in arm:
        arm["model"] = anchored(arm["model"], folder)
    return arm


def read_record(file: Path) -> TrackRecord:
    return from_file(TrackRecord, file, read_document(file))


def _expanded(matrix: Any) -> dict[Any, Any]:
    if not isinstance(matrix, list):
        raise Invalid("must be a list of axes, each a table from a name to an arm's fields", "matrix")
    axes = [_table(axis, f"matrix[{number}]").items() for number, axis in enumerate(matrix)]
    if prod(map(len, axes)) > MOST_ARMS:
        raise Invalid(f"it makes more than {MOST_ARMS:,} arms", "matrix")
    return {
        "/".join(str(name) for name, _ in choice): {
            key: value for name, own in choice for key, value in _table(own, f"matrix.{name}").items()
        }
        for choice in (product(*axes) if axes else ())
    }


def _table(value: Any, where: str) -> dict[Any, Any]:
    if not isinstance(value, dict | None):
        raise Invalid("must be a table of fields", where)
    return value or {}


def vet(arm: Arm) -> None:
    validate_name(arm.model)
    know(regulator := arm.cast(0)[1].regulator)
    if arm.record:
        regulators.vet(regulator, arm.record.cases)


async def run(
    battery: Battery,
    desk: Desk | None = None,
    *,
    durable: bool = False,
    export: Path | None = None,
    tick: Callable[[], None] = lambda: None,
) -> Results:
    """Arms whose seat needs a key go to the `desk`; with `durable`, all do. `tick` is called after each run."""
    _vet_battery(battery, desk)
    seeds, rows = range(battery.first_seed, battery.first_seed + battery.seeds), dict[tuple[str, int], Row]()
    with training_sets.writing(export) as write:
        for as_jobs in (False, True):
            names = [name for name, arm in battery.arms.items() if (durable or not is_keyless(arm.model)) == as_jobs]
            trials = [Trial(battery.arms[name], seed, bool(export)) for name, seed in product(names, seeds)]
            pending = product(names, seeds)
            async for outcome in outcomes(trials, desk if as_jobs else None):
                name, seed = next(pending)
                rows[name, seed] = Row(arm=name, seed=seed, journal=outcome.journal, **dict(outcome.score))
                write(outcome.examples)
                tick()
    return summarise(battery.name, battery.hypotheses, [rows[key] for key in product(battery.arms, seeds)])


def _vet_battery(battery: Battery, desk: Desk | None) -> None:
    if battery.seeds * len(battery.arms) > MOST_RUNS:
        raise Invalid(f"a battery makes at most {MOST_RUNS:,} runs", "seeds")
    for number, hypothesis in enumerate(battery.hypotheses):
        for glob in filter(None, (*hypothesis.arms.split("|"), *(hypothesis.minus or "").split("|"))):
            if not any(matches(arm, glob) for arm in battery.arms):
                raise Invalid(
                    f"no arm matches {glob.strip()}; one is named {next(iter(battery.arms))}", f"hypotheses[{number}]"
                )
    for arm in battery.arms.values():
        vet(arm)
        if desk is None and not is_keyless(arm.model):
            raise Invalid(f"{arm.model} runs as durable jobs, which need a service", "model")
