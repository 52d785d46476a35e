"""The templates' filters: how values read on a page. Only `markdown` makes HTML."""

import difflib
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from perdure.checks import describe
from perdure.journal.entries import Standing
from perdure.schema.checks import Check
from perdure.schema.jobs import CheckReport, Job
from perdure.schema.schedules import ScheduleSpec
from perdure.text import counted, head_and_tail, printable, shorten

LONGEST_PROSE = 20_000
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"pre": {"tabindex": "0"}},
)
_CHECK: TypeAdapter[Check] = TypeAdapter(Check)
_UNITS = ((86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))
_STANDINGS = {
    "approval": "Needs approval",
    "question": "Has a question",
    "budget": "Out of budget",
    "stuck": "Stuck",
    "provider": "Model trouble",
    "timer": "Sleeping",
    "command": "Waits for a command",
    "children": "Waits for children",
    "turn": "Awaits a reply",
    "no_worker": "No worker",
}
_TONES = {
    "good": "verified landed passed done promoted active started approved answered added",
    "busy": "running claimed",
    "warn": "blocked partial refused deferred missed skipped pending modified warning",
    "bad": "broken failed lied unknown rejected abandoned denied removed",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    return Markup(_CLEANER.clean(_MARKDOWN.render(printable(head_and_tail(text, LONGEST_PROSE)))))


def tone(word: str) -> str:
    return _TONE_OF.get(word, "plain")


def headline(goal: str, width: int) -> str:
    return shorten(goal[: width * 8].strip().partition("\n")[0], width)


def standing(job: Job | Standing) -> str:
    return _STANDINGS.get(job.reason or "") or (job.outcome or job.status).capitalize()


def span(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    return counted(round(seconds / size), unit)


def relative(moment: datetime) -> str:
    ahead = (moment - datetime.now(UTC)).total_seconds()
    if ahead > 0:
        return f"in {span(ahead)}"
    return "just now" if ahead > -60 else f"{span(-ahead)} ago"


def timing(schedule: ScheduleSpec) -> str:
    if seconds := schedule.every_seconds:
        size, unit = next(each for each in _UNITS if seconds % each[0] == 0)
        return f"every {counted(seconds // size, unit).removeprefix('1 ')}"
    return f"{schedule.cron} ({schedule.timezone})"


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def compact(number: float) -> str:
    for size, mark in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}".removesuffix(".0") + mark
    return f"{number:g}"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def as_json(value: Any, indent: int | None = 2) -> str:
    return json.dumps(to_jsonable_python(value), indent=indent, ensure_ascii=False)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?!")


def asks_for(report: CheckReport) -> str:
    try:
        return describe(_CHECK.validate_python({"kind": report.kind, **(report.model_extra or {})}))
    except ValidationError:
        return f"a {report.kind} check"


def edit_as_diff(old: Any, new: Any) -> str:
    if max(len(str(old)), len(str(new))) > LONGEST_PROSE:
        return ""
    return "\n".join(list(difflib.unified_diff(str(old).splitlines(), str(new).splitlines(), lineterm=""))[2:])


def diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    for line in diff.removesuffix("\n").split("\n"):
        yield {"+": "add", "-": "cut", "@": "hunk"}.get(line[:1], ""), line.removesuffix("\r")
