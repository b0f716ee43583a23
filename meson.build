project(
  'connectn',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c2x', # C23, by the name that meson knows before 1.4.
    'buildtype=debugoptimized',
    'warning_level=2',
    'b_lto=true',
    'b_lundef=false',
  ],
)

cc = meson.get_compiler('c')
if not cc.version().version_compare(cc.get_id() == 'clang' ? '>=22' : '>=16')
  error(
    'ConnectN needs GCC 16 or Clang 22, not @0@ @1@.'.format(cc.get_id(), cc.version()),
    'Name one in CC, as in CC=gcc-16.',
  )
endif
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCN_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wmissing-prototypes',
    '-Wmissing-variable-declarations',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Wformat=2',
    '-Wno-missing-field-initializers',
    '-fno-plt',
    '-fno-semantic-interposition',
  ),
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif
root_include = include_directories('.')
pkgconfig = import('pkgconfig')
math_dep = cc.find_library('m', required: false)

subdir('core')
subdir('protocol')
subdir('server')
subdir('clients')
if not get_option('tests').disabled()
  subdir('tests')
endif
