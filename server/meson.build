server_deps = [
  protocol_dep,
  dependency('libbsd'),
  dependency('libsodium'),
  dependency('libuv'),
  dependency('threads'),
]
server_sources = files(
  'base/index.c',
  'base/log.c',
  'base/secret.c',
  'base/timers.c',
  'base/worker.c',
  'limits.c',
  'lobby/bots.c',
  'lobby/directory.c',
  'lobby/lobby.c',
  'lobby/replay.c',
  'lobby/table.c',
)
subdir('store')

server_dep = declare_dependency(
  link_with: static_library('server', server_sources, dependencies: server_deps),
  dependencies: server_deps,
)
