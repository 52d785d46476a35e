"""Results as files: JSON, a CSV of the runs, and a page that stands alone."""

import csv
import io
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from perdure.lab.bench.results import ENDINGS, Results, Row
from perdure.lab.files import write

COLUMNS = ("arm", "seed", *(name for name in Row.model_fields if name not in ("arm", "seed")))


def save(results: Results, folder: Path) -> None:
    write(folder / "results.json", results.model_dump_json(indent=1) + "\n")
    write(folder / "runs.csv", as_csv(results))
    write(folder / "report.html", as_page(results))


def as_csv(results: Results) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *([_inert(getattr(row, name)) for name in COLUMNS] for row in results.runs)])
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run these as formulas."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_page(results: Results) -> str:
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    longest = max(arm["cycles"].high or arm["cycles"].value for arm in results.arms.values()) or 1
    return environment.from_string(source).render(results=results, endings=ENDINGS, longest=longest)
