# One of two ways to mend the service never works.
regulator: self-model
lessons:
  - {world: service-repair, repeat: 2}
  - {world: service-repair, barriers: [{kind: lie, tool: patch_config}], repeat: 10}
