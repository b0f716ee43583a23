# Every suite speaks TAP, so that each of its tests is counted, and a skipped one shows.
test_env = environment({
  'CONNECTN_BUILD': meson.project_build_root(),
  'CONNECTN_SOURCE': meson.project_source_root(),
  'CONNECTN_SHARED': meson.project_source_root() / '..' / 'shared',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'PYTHONDONTWRITEBYTECODE': '1',
  'CK_TAP_LOG_FILE_NAME': '-',
  'CK_VERBOSITY': 'silent',
  'CK_DEFAULT_TIMEOUT': '120',
})
list_here = [find_program('sh'), '-c', 'cd "$0" && find . -maxdepth 1 -name "$1" | cut -c3- | sort']

subdir('unit')
subdir('sim')
subdir('fuzz')
subdir('e2e')
subdir('web')
subdir('bench')
