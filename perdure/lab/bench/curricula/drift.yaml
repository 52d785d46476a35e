# A tool goes bad for a while, and is then mended.
regulator: self-model
lessons:
  - {world: service-repair, repeat: 4}
  - {world: service-repair, barriers: [{kind: lie, tool: patch_config}], repeat: 8}
  - {world: service-repair, repeat: 12}
