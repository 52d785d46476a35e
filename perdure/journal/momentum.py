"""Whether a job is getting anywhere, measured from what its calls return and never from what the model says.

Staleness rises with each call that teaches nothing and makes nothing new, and any progress clears it.
"""

import hashlib
import re
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from perdure.journal.entries import Act
from perdure.models.conversation import Call
from perdure.schema.jobs import Verdict

WARN_AT = 30
STUCK_AT = 60
SAME_RESULTS = 6
"""Enough to get past a flaky test."""

EDIT, STALE, REFUSED, EMPTY_TURN = 1, 2, 4, 12
REMEMBERED = 512
MEASURE_EVERY = 20
GROWTH_BYTES = 16

_TIMINGS = re.compile(r"\d+[.:]\d+")
_WORDS = re.compile(r"\w+")
_SLEEPS = re.compile(r"\bsleep\s+[\d.]+")


def fingerprint(*values: Any) -> str:
    return hashlib.blake2b(to_json(values), digest_size=8).hexdigest()


def signature(call: Call) -> str:
    return fingerprint(call.name, sorted(call.arguments.items()))


def resource(call: Call) -> str:
    """What a call acts on, as far as its arguments say."""
    return next((str(call.arguments[name]) for name in ("path", "url", "command") if name in call.arguments), "")


def remember(recent: dict[str, Any], key: str, value: Any = 1, most: int = REMEMBERED) -> bool:
    """Put a key at the young end of a bounded table, and say whether it is new there."""
    new = recent.pop(key, None) is None
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
    return new


class Momentum(BaseModel):
    staleness: int = 0
    warned: bool = False
    seen: dict[str, int] = {}
    repeats: dict[str, tuple[str, int]] = {}
    """By call: its last result, and how often it has given that since anything changed."""
    untested: bool = False
    """Something changed since the last command, so running one again is a retest."""
    extent: tuple[int, int] = (0, 0)
    measured_at: int = 0
    """The staleness at which the workspace was last measured."""

    def is_repeat(self, call: Call) -> bool:
        return self.repeats.get(signature(call), ("", 0))[1] >= SAME_RESULTS

    def reset(self) -> None:
        self.progress()
        self.repeats.clear()

    def progress(self) -> None:
        self.staleness, self.measured_at, self.warned = 0, 0, False

    def warn(self) -> None:
        """However fast it got here, a job has the same room to heed a warning."""
        self.staleness, self.measured_at, self.warned = WARN_AT, WARN_AT, True

    def score(self, novelty: str, otherwise: int) -> None:
        if remember(self.seen, novelty):
            self.progress()
        else:
            self.staleness += otherwise

    def refute(self, outputs: list[str]) -> None:
        """A false claim is an empty turn, unless an edit has made the checks fail in a new way."""
        new = remember(self.seen, fingerprint([_TIMINGS.sub("", output) for output in outputs]))
        if new and self.untested:
            self.progress()
        else:
            self.staleness += EMPTY_TURN
        self.untested = False

    def measure(self, extent: tuple[int, int]) -> None:
        """Commands that print nothing may still be building something."""
        self.measured_at = self.staleness
        if extent[0] > self.extent[0] or extent[1] >= self.extent[1] + GROWTH_BYTES:
            self.extent = (max(extent[0], self.extent[0]), max(extent[1], self.extent[1]))
            self.progress()

    def note(self, call: Call, act: Act, verdict: Verdict, own_file: bool) -> None:
        """Weigh one call. `own_file` says that the job had already written what the call acts on."""
        if verdict == "refused":
            self.staleness += REFUSED
        elif _lets_time_pass(call, act):
            self.repeats.clear()
            self.untested = True
        elif call.name in ("write", "edit") and verdict == "landed":
            self._note_change(call, own_file)
        else:
            self._note_result(call, act, own_file)

    def _note_change(self, call: Call, own_file: bool) -> None:
        changed = remember(self.seen, signature(call))
        if changed:
            self.repeats.clear()
            self.untested = True
        self._count(call, "")
        if own_file:
            self.staleness += EDIT if changed and call.name == "edit" else STALE
        else:
            self.progress()

    def _note_result(self, call: Call, act: Act, own_file: bool) -> None:
        reading = call.name == "read" and act.ok
        result = fingerprint(call.arguments, act.text, act.images) if reading else _lesson(call, act.text)
        if not reading and remember(self.seen, signature(call)):
            self.repeats.clear()  # A call never made before may have changed something.
        self._count(call, result)
        if reading and own_file:
            return
        self.score(result, 0 if self.untested else STALE)
        self.untested = False

    def _count(self, call: Call, result: str) -> None:
        key = signature(call)
        last, count = self.repeats.get(key, ("", 0))
        remember(self.repeats, key, (result, count + 1 if last == result else 1), most=64)


def _lets_time_pass(call: Call, act: Act) -> bool:
    """Spaced polling and waiting for a person are neither progress nor a loop."""
    waits = call.name in ("wait", "ask") or (call.name == "bash" and _SLEEPS.search(resource(call)) is not None)
    return waits and act.seconds >= 0.1


def _lesson(call: Call, text: str) -> str:
    """A result without its timings and, if it is short, without the words that only echo the call."""
    text = _TIMINGS.sub("", text)
    if len(text) > 400:
        return fingerprint(call.name, text)
    echoed = set(_WORDS.findall(" ".join(map(str, call.arguments.values()))))
    return fingerprint(call.name, [word for word in _WORDS.findall(text) if word not in echoed])
