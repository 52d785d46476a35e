# Temporal's dynamic configuration. These two take most of the delay out of starting an activity.
system.enableActivityEagerExecution:
  - value: true
history.transferProcessorMaxPollRPS:
  - value: 2000
# Hang up on a frozen worker before its jobs time out, or its open polls would swallow their retries.
frontend.keepAliveTime:
  - value: 2s
frontend.keepAliveTimeout:
  - value: 4s
