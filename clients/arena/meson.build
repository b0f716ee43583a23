arena_deps = [protocol_dep, dependency('libuv')]
arena_sources = flag_sources + files(
  'job.c',
  'json.c',
  'keeper.c',
  'link.c',
  'opening.c',
  'options.c',
  'rating.c',
  'report.c',
  'search_path.c',
  'table.c',
  'tournament.c',
)
arena_dep = declare_dependency(
  link_with: static_library('arena', arena_sources, dependencies: arena_deps),
  dependencies: arena_deps,
)
executable('connectn-arena', 'main.c', dependencies: arena_dep, install: true)
