"""The one path of every tool call (admit, act, judge) and of every model call (`consult`)."""

from perdure.control.acting import act
from perdure.control.judging import judge
from perdure.control.preparing import prepare

__all__ = ["act", "judge", "prepare"]
