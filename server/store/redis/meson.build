# The scripts become C strings, each in a macro named for its file.
lua = configuration_data()
foreach name : ['commit', 'common', 'heartbeat', 'import', 'leave', 'list', 'match', 'read']
  text = import('fs').read('lua' / name + '.lua')
  lua.set_quoted('LUA_' + name.to_upper(), text.replace('\\', '\\\\').replace('\n', '\\n'))
endforeach
configure_file(output: 'lua.h', configuration: lua)

server_deps += dependency('hiredis')
server_sources += files(
  'batch.c',
  'client.c',
  'heartbeat.c',
  'import.c',
  'link.c',
  'queries.c',
  'redis.c',
  'url.c',
)
