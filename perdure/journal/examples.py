"""Turning a journal into a training set, in which every call carries the control layer's verdict."""

from collections.abc import Iterator, Sequence
from typing import Any

from perdure.journal import entries as e
from perdure.journal.catalog import unwrapped
from perdure.models.conversation import Call, Prose
from perdure.schema.examples import ChosenCall, Example, JudgedCall
from perdure.schema.jobs import ENDED


def examples(job: str, journal: Sequence[e.Entry]) -> Iterator[Example]:
    """One for each cycle that is complete, and for one in which the job is blocked."""
    last = next((entry for entry in reversed(journal) if isinstance(entry, e.Standing)), None)
    whole: dict[str, Any] = {
        "job": job,
        "outcome": last.outcome or last.status if last and last.status in ENDED else None,
    }
    abandoned = _abandoned(journal)
    told: list[str] = []
    cycle: dict[str, Any] = {}
    for entry in journal:
        match entry:
            case e.Start() | e.Fork():
                whole["agent"] = entry.job.agent
            case e.Epoch():
                cycle = {"system": entry.system, "tools": [tool.name for tool in entry.tools]}
            case e.Decide():
                said = "\n".join(part.text for part in entry.parts if isinstance(part, Prose))
                asked = (unwrapped(part) for part in entry.parts if isinstance(part, Call))
                cycle |= {"cycle": entry.cycle, "told": told, "said": said, "calls": [], "sent_back": False}
                told = []
            case e.Act():
                result = entry.text
            case e.Judge():
                call, text = next(asked), f"{result}\n{entry.note}".strip()
                cycle["calls"].append(
                    JudgedCall(tool=call.name, arguments=call.arguments, result=text, verdict=entry.verdict)
                )
            case e.Checked() if entry.sent_back and "cycle" in cycle:
                cycle["sent_back"] = True
            case e.Pulse():
                yield Example(**whole | ({"outcome": "abandoned"} if entry.cycle in abandoned else {}), **cycle)
                cycle = {}
        told += getattr(entry, "notes", ())
    if "cycle" in cycle and last and last.status == "blocked":
        pending = [ChosenCall(tool=call.name, arguments=call.arguments) for call in asked]
        yield Example(**whole, **cycle, pending=pending)


def _abandoned(journal: Sequence[e.Entry]) -> set[int]:
    """The cycles that a rewind left behind. They had no part in how the job ended."""
    found, back_to = set(), None
    for entry in reversed(journal):
        match entry:
            case e.Rewind() if back_to is None and not entry.rewound.trouble:
                back_to = entry.rewound.to
            case e.Pulse() if entry.cycle == back_to:
                back_to = None
            case e.Pulse() if back_to is not None:
                found.add(entry.cycle)
    return found
