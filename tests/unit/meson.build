check_dep = dependency('check', required: get_option('tests'), disabler: true)

# Each test_NAME.c is a program of its own.
sources = run_command(list_here, meson.current_source_dir(), 'test_*.c', check: true)
foreach source : sources.stdout().split()
  name = source.substring(5, -2)
  program = executable('test_' + name, source, 'main.c', dependencies: [check_dep, arena_dep, server_dep])
  test(name, program, suite: 'unit', protocol: 'tap', env: test_env, timeout: 600)
endforeach
