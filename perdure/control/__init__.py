"""The one path of every tool call: admit, act, judge."""

from perdure.control.acting import act
from perdure.control.judging import judge
from perdure.control.recovery import take_ground

__all__ = ["act", "judge", "take_ground"]
