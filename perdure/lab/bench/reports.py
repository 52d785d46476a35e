"""Results as files: JSON, a CSV of the runs, and a page that stands alone."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel

from perdure.lab.bench.results import ENDINGS, Results, Row
from perdure.lab.files import write

COLUMNS = ("arm", "seed", *(name for name in Row.model_fields if name not in ("arm", "seed")))


def save(results: Results, folder: Path) -> None:
    write_all(folder, results, as_csv(results), as_page(results))


def write_all(folder: Path, results: BaseModel, sheet: str, page: str) -> None:
    write(folder / "results.json", results.model_dump_json(indent=1) + "\n")
    write(folder / "runs.csv", sheet)
    write(folder / "report.html", page)


def as_csv(results: Results) -> str:
    return csv_of(COLUMNS, results.runs)


def csv_of(columns: Sequence[str], rows: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([_inert(getattr(row, name)) for name in columns] for row in rows)])
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run these as formulas."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_page(results: Results) -> str:
    longest = max(arm["cycles"].high or arm["cycles"].value for arm in results.arms.values()) or 1
    return render(Path(__file__).with_name("report.html"), results=results, endings=ENDINGS, longest=longest)


def render(template: Path, **values: object) -> str:
    """A template may extend `page.html`."""
    loader = FileSystemLoader([template.parent, Path(__file__).parent])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return pages.get_template(template.name).render(values)
