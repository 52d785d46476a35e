"""Fixtures that every suite shares."""

import pytest

from perdure.settings import Settings
from workers.embedded.programs import ensure_programs


@pytest.fixture(scope="session")
def programs():
    return ensure_programs(Settings())
