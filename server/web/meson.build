server_sources += files(
  'authorization.c',
  'download.c',
  'link.c',
  'prometheus.c',
  'proxies.c',
  'response.c',
  'routes.c',
  'site.c',
  'web.c',
  'websocket.c',
)
server_sources += custom_target(
  'page',
  output: 'page.c',
  depfile: 'page.d',
  command: [
    find_program('embed.py'),
    meson.project_source_root() / 'clients/web',
    '@OUTPUT@',
    '@DEPFILE@',
  ],
)
server_deps += dependency('libwebsockets', version: '>=4.1')
