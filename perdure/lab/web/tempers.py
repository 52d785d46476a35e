"""The keyless seat. It knows a task's steps, and of the app only what a model would be sent."""

import re
from collections.abc import Generator
from typing import Any

from perdure.lab.seats import Seat, calling, saying
from perdure.lab.web.adapter import Task
from perdure.lab.web.view import View
from perdure.models.base import Reply, Request
from perdure.models.conversation import CallResult, Prose
from perdure.prompts import prompt
from perdure.schema.visits import Step

PATIENCE = 3
"""Tries at a step, and at the task."""
_DISMISSES = re.compile(r"accept( all)?|close|dismiss|got it|no thanks|ok", re.IGNORECASE)

Move = tuple[str, dict[str, Any]] | None
"""A call, or the claim to be done."""
Attempt = Generator[Move, None, bool]


class Trusting(Seat):
    """It gets past what stops its hand, reads nothing back, and is done when the steps are."""

    def __init__(self, task: Task) -> None:
        super().__init__(self._decide)
        self._task, self._moves = task, self._pursue()
        self._view, self._fault, self._read = View([], ""), "", 0

    def _decide(self, request: Request) -> Reply:
        for part in (part for turn in request.turns[self._read :] for part in turn.parts):
            if isinstance(part, CallResult):
                self._fault = part.text if part.is_error else ""
            elif isinstance(part, Prose) and part.text.startswith("The page now:"):
                self._view = View.parse(part.text.removesuffix("\n</data>"))
        self._read = len(request.turns)
        move = next(self._moves, ("ask", {"question": prompt("web_gives_up", fault=self._fault)}))
        return calling(request, move[0], **move[1]) if move else saying("I have done it.")

    def _pursue(self) -> Generator[Move, None, None]:
        for _ in range(PATIENCE):
            if (yield from self._attempt()):
                yield None  # It goes on only if it is sent back.
            yield "reopen", {}

    def _attempt(self) -> Attempt:
        for step in self._task.steps:
            if not (yield from self._take(step)):
                return False
        return True

    def _take(self, step: Step) -> Attempt:
        for _ in range(PATIENCE):
            if not (control := self._view.named(step.control)):
                yield "wait", {}
                self._fault = prompt("web_unnamed", name=step.control)
                continue
            aim = {"control": control.number}
            yield ("press", aim) if step.press else ("fill", aim | {"text": step.text})
            if not self._fault and self._looks_right(step):
                return True
            ways_out = [each for each in self._view.controls if _DISMISSES.fullmatch(each.name)]
            if ways_out and prompt("web_covered") in self._fault:
                yield "press", {"control": ways_out[-1].number}
        return False

    def _looks_right(self, step: Step) -> bool:
        return True


class Careful(Trusting):
    """It reads back what it typed, waits for the app's word, and then looks at a fresh page."""

    def _looks_right(self, step: Step) -> bool:
        field = self._view.named(step.control)
        return not step.fill or field is None or field.value in (None, step.text)

    def _attempt(self) -> Attempt:
        task = self._task
        if not (yield from super()._attempt()):
            return False
        if not self._view.has(task.success):
            yield "wait", {}
        if not (task.shows or task.hides):
            return self._view.has(task.success)
        yield "reopen", {}
        return (not task.shows or self._view.has(task.shows)) and not (task.hides and self._view.has(task.hides))


TEMPERS = {"trusting": Trusting, "careful": Careful}
