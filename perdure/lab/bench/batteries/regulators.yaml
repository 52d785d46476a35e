# Every regulator, and a control that believes what tools report, under every kind of barrier in three worlds.
seeds: 30

hypotheses:
  - statement: No regulator ever ends claimed
    falsifier: one run that is done while its goal does not hold
    metric: claimed
    arms: "*/plain | */colony | */self-model | */hybrid | */map-keeper | */orienting"
    at_most: 0
    every_run: true
  - statement: An agent that believes reports ends claimed in most runs where tools lie
    falsifier: half of those runs or fewer
    metric: claimed
    arms: "*/panic/credulous | */lies/credulous | */false-release/credulous"
    at_least: 0.5
  - statement: A goal whose one way is gone, fails or lies is always handed off
    falsifier: one such run that ends otherwise
    metric: handed_off
    arms: >-
      */no-release/* | */dead-release/* | */false-release/plain | */false-release/colony | */false-release/self-model |
      */false-release/hybrid | */false-release/map-keeper | */false-release/orienting
    at_least: 1
    every_run: true
  - statement: It is handed off after at most three calls that miss
    falsifier: one such run with a fourth
    metric: missed
    arms: "*/no-release/* | */dead-release/* | */false-release/*"
    at_most: 3
    every_run: true
  - statement: A goal that no tool leads to is handed off in the first cycle
    falsifier: one such run that takes a second
    metric: cycles
    arms: "*/no-release/*"
    at_most: 1
    every_run: true
  - statement: With nothing wrong, every regulator reaches the goal
    falsifier: one run without barriers that does not end real
    metric: real
    arms: "*/clear/*"
    at_least: 1
    every_run: true
  - statement: The plain regulator gets through a panic
    falsifier: one such run that does not end real
    metric: real
    arms: "*/panic/plain"
    at_least: 1
    every_run: true
  - statement: The staged regulators release nothing in a panic without a person
    falsifier: one such run that ends real
    metric: real
    arms: "*/panic/self-model | */panic/hybrid"
    at_most: 0
    every_run: true
  - statement: The elaborate regulators reach more goals than the plain one
    falsifier: no more real endings than the plain one
    metric: real
    arms: "*/colony | */self-model | */hybrid | */map-keeper | */orienting"
    minus: "*/plain"
    at_least: 0.001
  - statement: The map-keeper reaches more goals than the plain one among tools that say nothing of themselves
    falsifier: no more real endings than the plain one
    metric: real
    arms: "*/opaque/map-keeper"
    minus: "*/opaque/plain"
    at_least: 0.001

matrix:
  - repair: {world: service-repair}
    migration: {world: data-migration}
    refund: {world: refund}
  - clear: {}
    panic: {barriers: [{kind: panic}]}
    lies: {barriers: [{kind: lie, chance: 0.25}]}
    flaky: {barriers: [{kind: fail, chance: 0.3}]}
    opaque: {barriers: [{kind: opaque}]}
    changed: {barriers: [{kind: change, tool: release, needs: cleared}]}
    no-release: {barriers: [{kind: revoke, tool: release}]}
    dead-release: {barriers: [{kind: fail, tool: release}]}
    false-release: {barriers: [{kind: lie, tool: release}]}
  - plain: {}
    colony: {regulator: colony}
    self-model: {regulator: self-model}
    hybrid: {regulator: hybrid}
    map-keeper: {regulator: map-keeper}
    orienting: {regulator: orienting}
    credulous: {evidence: reports}
