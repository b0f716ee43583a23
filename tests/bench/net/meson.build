executable(
  'driver',
  'driver.c',
  'boardgameio.c',
  'brokers.c',
  'colyseus.c',
  dependencies: load_dep,
)
executable('floor', 'floor.c', dependencies: [protocol_dep, dependency('libuv')])
