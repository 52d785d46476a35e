from collections import Counter
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from perdure.schedules.reckoning import ITEMISED, reckon
from perdure.schedules.times import Timing
from perdure.schema.schedules import ScheduleSpec

ZONES = ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "Asia/Tokyo"]
NEW_YEAR = datetime(2027, 1, 1, tzinfo=UTC)
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def spec(**fields):
    return ScheduleSpec(job={"goal": "x"}, **fields)


@quick
@given(st.sampled_from(ZONES), st.sampled_from([0, 1, 2, 3, 23]), st.sampled_from([0, 15, 30, 59]))
def test_a_daily_time_comes_exactly_once_on_every_day_of_the_year(zone, hour, minute):
    times = list(islice(Timing(f"{minute} {hour} * * *", None, zone).after(NEW_YEAR), 365))
    days = Counter(time.astimezone(ZoneInfo(zone)).date() for time in times)
    assert set(days.values()) == {1}
    assert max(days) - min(days) == timedelta(days=364)


@quick
@given(
    st.sampled_from(["30 1 * * *", "30 2 * * *", "0,30 1-3 * * *", "*/20 * * * *", "15 */2 * * *"]),
    st.sampled_from([datetime(2027, 3, 14, 4, tzinfo=UTC), datetime(2027, 11, 7, 3, tzinfo=UTC)]),
    st.integers(0, 6 * 3600),
)
def test_the_times_do_not_depend_on_where_the_looking_starts(cron, start, seconds):
    timing, later = Timing(cron, None, "America/New_York"), start + timedelta(seconds=seconds)
    from_start = (time for time in timing.after(start) if time > later)
    assert list(islice(timing.after(later), 5)) == list(islice(from_start, 5))


@quick
@given(st.integers(1, 7200), st.integers(0, 20_000), st.sampled_from(["latest", "none", "all"]))
def test_every_time_of_an_outage_is_accounted_for(step, outage, policy):
    first = Timing(None, step, "UTC").next_after(NEW_YEAR)
    dues, following = reckon(spec(every_seconds=step, catch_up=policy), first, first + timedelta(seconds=outage))
    total = outage // step + 1
    assert sum(due.times for due in dues) == total and len(dues) <= ITEMISED + 1
    assert following == first + timedelta(seconds=total * step)
    runs = {"latest": 1, "none": outage % step <= 60, "all": min(total, ITEMISED)}[policy]
    assert sum(due.status == "waiting" for due in dues) == runs


def test_names_and_letter_case_are_forgiven():
    written = spec(cron=" @Daily\r\n", timezone="europe/berlin ")
    assert (written.cron, written.timezone) == ("0 0 * * *", "Europe/Berlin")
    assert spec(cron="0 9 * * Mon-Fri").timing.next_after(NEW_YEAR + timedelta(days=1)).date() == date(2027, 1, 4)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "exactly one"),
        ({"cron": "* * * * *", "every_seconds": 5}, "exactly one"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": "@daily", "timezone": "Berlin"}, "such as Europe/Berlin"),
        ({"cron": "@daily", "timezone": "../etc/passwd"}, "not an IANA time zone"),
        ({"cron": "@daily", "until_passed": True}, "needs a job with checks"),
    ],
)
def test_a_wrong_schedule_is_refused_with_its_cause(fields, cause):
    with pytest.raises(ValidationError, match=cause):
        spec(**fields)
