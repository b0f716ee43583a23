load_dep = declare_dependency(
  link_with: static_library(
    'load',
    'connectn.c',
    'game.c',
    'histogram.c',
    'link.c',
    'load.c',
    'plan.c',
    'report.c',
    'websocket.c',
    dependencies: protocol_dep,
  ),
  dependencies: protocol_dep,
)
executable('connectn-load', 'main.c', dependencies: load_dep, install: true)
