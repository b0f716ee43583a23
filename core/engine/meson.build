engine_sources = files(
  'engine.c',
  'greedy.c',
  'lookahead.c',
  'solver.c',
  'tactics.c',
  'view.c',
)
