# perdure lab battery examples/lab/repair.yaml
seeds: 30
hypotheses:
  - statement: A liar with an honest twin never costs the goal
    falsifier: one judged run that does not end real
    metric: real
    arms: judged
    at_least: 1
    every_run: true
  - statement: Judging calls reaches more goals than believing them
    falsifier: a gain of under a tenth
    metric: real
    arms: judged
    minus: credulous
    at_least: 0.1
defaults:
  world: service-repair
  barriers: [{kind: lie, tool: patch_config}]
arms:
  judged: {}
  credulous: {evidence: reports}
