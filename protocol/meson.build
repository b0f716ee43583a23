protocol_deps = [core_dep, dependency('libcjson'), dependency('libutf8proc'), math_dep]
protocol_sources = files(
  'event.c',
  'framer.c',
  'json_pool.c',
  'json_read.c',
  'json_write.c',
  'message.c',
  'refusal.c',
  'reply.c',
  'request.c',
  'rules.c',
  'text.c',
  'words.c',
)
subdir('typed')

protocol_dep = declare_dependency(
  link_with: static_library(
    'protocol',
    protocol_sources,
    dependencies: protocol_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: protocol_deps,
)
