# Temporal's dynamic configuration. These two take most of the delay out of starting an activity.
system.enableActivityEagerExecution:
  - value: true
history.transferProcessorMaxPollRPS:
  - value: 2000
