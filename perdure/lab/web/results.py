"""What a matrix found, and its files: JSON, a CSV of the runs, and a page with their screenshots."""

from collections.abc import Sequence
from pathlib import Path

from perdure.lab.bench import reports
from perdure.lab.bench.results import ENDINGS
from perdure.lab.files import write
from perdure.schema.base import Record
from perdure.schema.bench import Ending

COUNTS = ("app_lied", "uncaught", "overclaimed")


class Row(Record):
    persona: str
    viewport: str
    task: str
    barrier: str
    ending: Ending
    app_lied: int
    """Times that the page said it had saved, with the data unchanged."""
    uncaught: int
    """False claims to be done that rested on such a lie."""
    overclaimed: int
    """False claims to be done that the persona came to by itself."""
    fired: int
    """Times that the barrier got in the way. With none, the run says nothing about it."""
    cycles: int
    usd: float
    detail: str
    evidence: str
    """What the check found at the end."""
    moves: list[str]
    screenshots: dict[str, str]
    """By caption, relative to the report."""


class Results(Record):
    name: str
    planned: int
    """More than there are runs, if the matrix was cut short."""
    totals: dict[str, dict[str, int]]
    """By persona."""
    runs: list[Row]


def summed(name: str, planned: int, runs: Sequence[Row]) -> Results:
    totals: dict[str, dict[str, int]] = {}
    for run in runs:
        counts = {"runs": 1} | {ending: int(run.ending == ending) for ending in ENDINGS}
        counts |= {count: getattr(run, count) for count in COUNTS}
        totals[run.persona] = {key: n + totals.get(run.persona, {}).get(key, 0) for key, n in counts.items()}
    return Results(name=name, planned=planned, totals=totals, runs=list(runs))


def save(results: Results, folder: Path) -> None:
    columns = [name for name in Row.model_fields if name not in ("moves", "screenshots")]
    write(folder / "results.json", results.model_dump_json(indent=1) + "\n")
    write(folder / "runs.csv", reports.csv_of(columns, results.runs))
    write(folder / "report.html", reports.render(Path(__file__).with_name("report.html"), results=results))
