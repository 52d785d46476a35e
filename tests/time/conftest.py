import pytest

from tests.harness.receiver import Receiver
from tests.time.helpers import Timetable


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture
def schedule(service):
    """A name for a schedule, a hook and a notifier, none of which outlasts the test."""
    own = Timetable(service)
    yield own
    for kind in ("schedules", "hooks", "notifiers"):
        service.http.delete(f"/v1/{kind}/{own.name}")
