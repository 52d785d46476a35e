"""Tests of the world that say whether a goal holds."""

from perdure.checks.examination import Examination, examine, record
from perdure.checks.guard.baseline import FOLDER as RECORDS
from perdure.checks.guard.baseline import mark_lost
from perdure.checks.judging import judge
from perdure.checks.kinds import describe, is_cheap
from perdure.checks.looking import look
from perdure.checks.scene import Scene

__all__ = [
    "RECORDS",
    "Examination",
    "Scene",
    "describe",
    "examine",
    "is_cheap",
    "judge",
    "look",
    "mark_lost",
    "record",
]
