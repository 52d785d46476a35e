"""When a schedule is due. The preview and the real firing both ask here, so they cannot disagree.

A fixed time of day comes once on the days that the clocks change: at the end of the gap where it does not exist,
and the first time round where it exists twice. A `*` in the minute or the hour follows real time instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Timing:
    cron: str | None
    every_seconds: int | None
    timezone: str

    def after(self, moment: datetime) -> Iterator[datetime]:
        """Every due time after this one, in order, in UTC."""
        if step := self.every_seconds:
            for seconds in count((int(moment.timestamp()) // step + 1) * step, step):
                yield datetime.fromtimestamp(seconds, UTC)
        assert self.cron is not None
        for local in CronSim(self.cron, moment.astimezone(ZoneInfo(self.timezone))):
            # From within a repeated hour, cron offers a time of its first round, which is past.
            if (due := local.astimezone(UTC)) > moment:
                yield (moment := due)

    def next_after(self, moment: datetime) -> datetime | None:
        return next(self.after(moment), None)


def plain_cron(cron: str) -> str:
    fields = _NAMED.get(cron.strip().lower(), cron).split()
    if len(fields) != 5:
        raise ValueError("give five fields (minute, hour, day of month, month, day of week), as in `30 7 * * mon-fri`")
    try:
        next(CronSim(" ".join(fields), datetime(2000, 1, 1)))
    except CronSimError as error:
        raise ValueError(f"not a cron expression: {str(error).lower()}") from None
    except StopIteration:
        raise ValueError("no date matches it") from None
    return " ".join(fields)


def plain_zone(name: str) -> str:
    if name == "UTC":
        return name
    zones, wanted = _zones(), name.strip().lower()
    if wanted not in zones:
        near = [zone for zone in zones if zone.endswith(f"/{wanted}")] or get_close_matches(wanted, zones, 1)
        raise ValueError(f"not an IANA time zone, such as {zones[near[0]] if near else 'Europe/Berlin'}")
    return zones[wanted]


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() - {"localtime", "Factory"}}
