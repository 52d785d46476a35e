"""The search attributes by which the Temporal Web UI lists and filters jobs."""

from typing import Any

from temporalio.common import SearchAttributeKey

AGENT = SearchAttributeKey.for_keyword("PerdureAgent")
STATUS = SearchAttributeKey.for_keyword("PerdureStatus")
GOAL = SearchAttributeKey.for_keyword("PerdureGoal")
TOOLS = SearchAttributeKey.for_keyword("PerdureTools")
CYCLE = SearchAttributeKey.for_int("PerdureCycle")
SPEND = SearchAttributeKey.for_float("PerdureSpend")

ALL: tuple[SearchAttributeKey[Any], ...] = (AGENT, STATUS, GOAL, TOOLS, CYCLE, SPEND)
