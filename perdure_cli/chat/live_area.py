"""What stands over the prompt and changes in place: the reply being written, and the status line."""

from rich.console import RenderableType

from perdure.schema.approvals import Ask
from perdure.schema.deltas import Delta
from perdure.schema.jobs import Job
from perdure.text import shorten
from perdure_cli.chat.rendering import Painter, markdown, plain
from perdure_cli.summary import state_of

TAIL = 4000
"""Characters of a draft that are rendered, which is more than a screen shows."""
ROOM_BELOW = 6


class Draft:
    """It reaches the scrollback only once it is in the journal, so a call that is made again never shows twice."""

    def __init__(self) -> None:
        self._parts = {"text": "", "thinking": ""}
        self._painted: tuple[tuple[object, ...], list[str]] = (), []

    def add(self, delta: Delta) -> None:
        if delta.index == 0:
            self.clear()
        self._parts[delta.part] += delta.text

    def clear(self) -> None:
        self._parts = {"text": "", "thinking": ""}

    def lines(self, painter: Painter, width: int, height: int) -> list[str]:
        text, thinking = self._parts["text"], self._parts["thinking"]
        if not (text or thinking):
            return []
        if self._painted[0] != (key := (text, thinking, width)):
            shown = markdown(_tail(text)) if text else plain(" ".join(thinking[-3 * width :].split()), "dim italic")
            self._painted = key, ["", *painter.lines(shown, width)]
        return self._painted[1][-max(height - ROOM_BELOW, 1) :]


def _tail(text: str) -> str:
    if len(text) <= TAIL:
        return text
    in_code = text.count("```", 0, len(text) - TAIL) % 2
    return "```\n" * in_code + text[-TAIL:]


def status(job: Job | None, asked: Ask | None, away: bool, width: int) -> RenderableType:
    if away:
        return plain(shorten("The service is not answering. Reconnecting…", width), "red")
    if job is None:
        return plain(shorten("Say what you need. /help lists the commands.", width), "dim")
    tasks = [*(item.status == "passed" for item in job.items), *(bool(check.passed) for check in job.checks)]
    done = f"{sum(tasks)}/{len(tasks)} {'items' if job.items else 'checks'}" if tasks else ""
    parts = (_doing(job, asked), f"cycle {job.cycles}", done, f"${job.usage.usd:.2f} of ${job.budget.usd:g}", job.model)
    return plain(shorten(" · ".join(filter(None, parts)), width), "yellow" if asked else "dim")


def _doing(job: Job, asked: Ask | None) -> str:
    if asked:
        return "type your answer" if asked.kind == "question" else "y allows; n, or a reason, denies"
    if job.reason == "turn":
        return "your turn"
    if job.status == "paused":
        return "paused: /step or /continue"
    if job.detail and (job.held_by or job.reason == "no_worker"):
        return job.detail
    if job.reason in ("approval", "question"):
        return "a child job waits for you: `perdure approvals`" if job.awaits_children else state_of(job)
    return "working (Esc interrupts)" if job.status in ("running", "queued") else state_of(job)
