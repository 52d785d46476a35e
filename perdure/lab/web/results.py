"""What a matrix found, and its files: JSON, a CSV of the runs, and a page with their screenshots."""

from collections.abc import Sequence
from pathlib import Path

from perdure.lab.bench import reports
from perdure.lab.bench.results import ENDINGS
from perdure.schema.base import Record
from perdure.schema.visits import VisitReport

PLACE = ("persona", "viewport", "task", "barrier")
COUNTS = ("app_lied", "uncaught", "overclaimed")


class Row(VisitReport):
    persona: str
    viewport: str
    task: str
    barrier: str
    job: str
    """Its id, or its name in a training set if it ran in memory."""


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
    columns = (*PLACE, "ending", *COUNTS, "fired", "cycles", "usd", "detail", "evidence", "job")
    page = reports.render(Path(__file__).with_name("report.html"), results=results)
    reports.write_all(folder, results, reports.csv_of(columns, results.runs), page)
