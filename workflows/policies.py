"""The timeouts and retries that all our workflows share."""

from datetime import timedelta
from typing import TypedDict

from temporalio import workflow
from temporalio.common import RetryPolicy

from activities.payloads import Tuning


class Options(TypedDict, total=False):
    start_to_close_timeout: timedelta
    heartbeat_timeout: timedelta
    retry_policy: RetryPolicy


# Every activity is safe to repeat and fails only for an outage, so each is tried until it succeeds.
_FOREVER = RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_interval=timedelta(seconds=3))

BRIEF = Options(start_to_close_timeout=timedelta(seconds=7), retry_policy=_FOREVER)
LONG = Options(start_to_close_timeout=timedelta(days=30), heartbeat_timeout=timedelta(seconds=7), retry_policy=_FOREVER)
"""The heartbeat's timeout is how long a killed worker's job stands still."""
OPTIONAL = Options(
    start_to_close_timeout=timedelta(minutes=10),
    heartbeat_timeout=timedelta(seconds=7),
    retry_policy=RetryPolicy(maximum_attempts=3),
)
"""For work that comes round again anyway."""


def history_is_long(tuning: Tuning) -> bool:
    info = workflow.info()
    return info.is_continue_as_new_suggested() or info.get_current_history_length() > tuning.history_events
