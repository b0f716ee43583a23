client_sources = files('game.c', 'link.c', 'play.c', 'session.c', 'settings.c', 'tls.c')
openssl_headers = dependency('openssl', version: '>=3.0').partial_dependency(compile_args: true)
client_deps = [protocol_dep, openssl_headers, dependency('dl')]
# The installed header names <connectn.h> as its users do.
client_include = include_directories('.', '../../core')

libconnectn_client = library(
  'connectn-client',
  client_sources,
  include_directories: client_include,
  link_with: libconnectn,
  dependencies: client_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
install_headers('connectn_client.h')
pkgconfig.generate(
  libconnectn_client,
  description: 'Play a bot on a ConnectN server',
  requires: libconnectn,
)

# Programs here link it statically, which makes them quicker to start.
client_dep = declare_dependency(
  link_with: static_library(
    'client',
    objects: libconnectn_client.extract_objects(client_sources),
    dependencies: client_deps,
  ),
  include_directories: client_include,
  dependencies: client_deps,
)

# These link the library as a user's bot does.
users_dep = declare_dependency(
  link_with: [libconnectn_client, libconnectn],
  include_directories: client_include,
)
executable('greedy', 'examples/greedy.c', dependencies: users_dep)
if not get_option('tests').disabled()
  executable('puppet', '../../tests/e2e/puppets/puppet.c', dependencies: users_dep)
endif
