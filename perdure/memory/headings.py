"""What a memory's text says of itself: when it was said, and by whom."""

import re
from datetime import date
from typing import NamedTuple

from perdure.memory.dates import periods

_STAMP = re.compile(r"\s*(?:\[([^\]\n]{6,80})\]|\(([^)\n]{6,80})\)|(\d{4}-\d\d-\d\d[\d:T.+Z ]*))[\s:,|–—-]*")  # noqa: RUF001
_SPEAKER = re.compile(r"([^\W\d][\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2}?)(?: said)?(?: \(([^)\n]{6,80})\))?(?:: |：)")  # noqa: RUF001


class Reading(NamedTuple):
    body: str
    """The text without the date that heads it."""
    day: date
    speaker: str | None


def read(text: str, day: date) -> Reading:
    """Understands `[8 May 2023] Ada: …`, as transcripts and logs are written. `day` serves where no date is."""
    if (stamp := _STAMP.match(text)) and (stamped := _day(stamp[0])) and text[stamp.end() :]:
        text, day = text[stamp.end() :], stamped
    speaker = _SPEAKER.match(text)
    if speaker and (stamped := _day(speaker[2] or "")):
        text, day = f"{speaker[1]}: {text[speaker.end() :]}", stamped
    return Reading(text, day, speaker[1] if speaker else None)


def _day(text: str) -> date | None:
    return next((period.span()[0] for period in periods(text) if period.year and period.day), None)
