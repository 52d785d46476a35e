"""The dates that a text names, in English or in figures."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_FULL = _MONTHS.replace(" ", "|")
_MONTH = rf"(?P<month>{_FULL}|sept|{'|'.join(_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_FORMS = [
    re.compile(rf"(?<![0-9a-z]){form}(?!\d)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/.年](?P<month>\d{{1,2}})[-/.月](?P<day>\d{{1,2}})",
        rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}",
        rf"{_MONTH} {_DAY},? ?{_YEAR}",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_YEAR}[-年](?P<month>\d{{1,2}})",
        rf"{_DAY} (?:of )?{_MONTH}",
        rf"{_MONTH} {_DAY}",
        rf"(?:in|of|during|since|early|late|mid|last)[ -](?P<month>{_FULL})\b",
        rf"(?:in|of|during|summer|winter|spring|fall|autumn) {_YEAR}",
    )
]
_AGO = re.compile(r"\b(?:today|(yesterday)|(\d{1,3}) days ago)\b", re.IGNORECASE)


class Period(NamedTuple):
    """A day, a month or a year. Without a year, it is that day or month of any."""

    year: int | None
    month: int | None = None
    day: int | None = None

    def span(self, any_year: int = 2000) -> tuple[date, date]:
        year, last_month = self.year or any_year, self.month or 12
        last_day = calendar.monthrange(year, last_month)[1]
        day = self.day if self.year or not self.day or self.day > 29 else min(self.day, last_day)
        return date(year, self.month or 1, day or 1), date(year, last_month, day or last_day)

    def days_to(self, day: date) -> int:
        """0 within the period, and negative before it."""
        first, last = self.span(day.year)
        return (day - min(max(day, first), last)).days

    @property
    def term(self) -> str:
        """How the index knows it. No word can be mistaken for this."""
        return f"@{self.year or ''}-{self.month or ''}-{self.day or ''}"


def periods(text: str, today: date | None = None) -> list[Period]:
    """The most exact first. Given `today`, words such as "yesterday" count too."""
    found = []
    for form in _FORMS:
        for match in form.finditer(text):
            year, month, day = (match.groupdict().get(part) for part in ("year", "month", "day"))
            number = _NUMBERS.get(month[:3].lower()) or int(month) if month else None
            period = Period(int(year) if year else None, number, int(day) if day else None)
            with suppress(ValueError):
                period.span()
                found.append(period)
        text = form.sub(" ", text)
    if today:
        named = [today - timedelta(days=int(days or bool(yesterday))) for yesterday, days in _AGO.findall(text)]
        found += [Period(day.year, day.month, day.day) for day in named]
    return found[:8]


def terms_of(day: date) -> list[str]:
    return [Period(*parts).term for parts in ((day.year, day.month, day.day), (day.year, day.month), (None, day.month))]
