"""The one path of every tool call (admit, act, judge) and of every model call (`consult`)."""
