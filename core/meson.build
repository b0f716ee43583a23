subdir('base')
subdir('board')
subdir('engine')
subdir('room')

# The installed library is the board and the engine. Programs here link the whole core statically.
libconnectn = library(
  'connectn',
  board_sources + engine_sources,
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
install_headers('connectn.h', 'connectn_engine.h')
pkgconfig.generate(libconnectn, description: 'Connect-N on a board that may be endless')

core_dep = declare_dependency(
  link_with: static_library(
    'core',
    base_sources + board_sources + engine_sources + room_sources,
    include_directories: root_include,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: root_include,
)
