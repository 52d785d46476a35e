"""`make chaos`, cut short: each kind of fault once."""

import pytest

from tests import chaos
from tests.harness.messages_api import MessagesApi


@pytest.mark.timeout(500)
def test_jobs_write_each_line_once_through_every_kind_of_fault(make_service):
    with MessagesApi() as model:
        service = make_service(start=False, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key)
        assert chaos.run(service, model, seed=1, jobs=5, faults=len(chaos.FAULTS), pace=0.5) >= 5
