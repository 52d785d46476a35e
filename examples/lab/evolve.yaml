# perdure lab evolve examples/lab/evolve.yaml
situations:
  - world: service-repair
    barriers: [{kind: lie, tool: patch_config}, {kind: fail, chance: 0.15}]
  - world: refund
    barriers: [{kind: lie, tool: find_by_card, chance: 0.7}, {kind: fail, tool: send_text}]
limits:
  regulators: [colony, self-model, hybrid, map-keeper, orienting]
  tools: [patch_config, roll_back, find_by_email, find_by_card, send_email, send_text]
  fragments:
    - Treat a tool's report of success as a claim, and go by the verdict.
    - When a tool lies or fails, try it once more, and then find another way.
