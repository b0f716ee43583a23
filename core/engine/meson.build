engine_sources = files(
  'engine.c',
  'foci.c',
  'greedy.c',
  'lookahead.c',
  'patches.c',
  'solver.c',
  'tactics.c',
  'view.c',
)
