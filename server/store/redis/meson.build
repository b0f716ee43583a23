server_deps += dependency('hiredis')
server_sources += files(
  'batch.c',
  'client.c',
  'heartbeat.c',
  'import.c',
  'link.c',
  'queries.c',
  'redis.c',
  'scripts.c',
  'url.c',
)
