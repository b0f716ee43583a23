server_deps = [
  protocol_dep,
  dependency('libbsd'),
  dependency('libsodium'),
  dependency('libuv'),
  dependency('openssl', version: '>=3'),
  dependency('threads'),
]
server_sources = files(
  'base/index.c',
  'base/log.c',
  'base/secret.c',
  'base/timers.c',
  'base/worker.c',
  'driver.c',
  'lobby/bots.c',
  'lobby/directory.c',
  'lobby/lobby.c',
  'lobby/replay.c',
  'lobby/table.c',
  'net/certificate.c',
  'net/listen.c',
  'net/newcomer.c',
  'net/tcp.c',
  'net/tls.c',
  'options.c',
  'password_file.c',
  'ports.c',
  'quotas.c',
  'session/effort.c',
  'session/hub.c',
  'session/input.c',
  'session/join.c',
  'session/json_voice.c',
  'session/line_cache.c',
  'session/member.c',
  'session/outbox.c',
  'session/play.c',
  'session/session.c',
  'session/task.c',
  'session/typed_voice.c',
  'session/typist.c',
  'thinkers.c',
)
subdir('store')
subdir('web')

server_dep = declare_dependency(
  link_with: static_library('server', server_sources, dependencies: server_deps),
  dependencies: server_deps,
)
executable('connectn-server', 'main.c', dependencies: server_dep, install: true)

configure_file(
  input: 'connectn.service.in',
  output: 'connectn.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
