"""The one path of every tool call: admit, act, judge."""
