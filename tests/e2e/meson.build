pytest = find_program('pytest-3', 'pytest', required: get_option('tests'), disabler: true)
pytest_args = ['-p', 'no:cacheprovider', '-p', 'no:terminal', '-p', 'tap_report']
test_env.prepend('PYTHONPATH', meson.current_source_dir())

on_redis_env = test_env
on_redis_env.set('CONNECTN_TEST_STORE', 'redis')

files = run_command(list_here, meson.current_source_dir(), 'test_*.py', check: true)
foreach file : files.stdout().split()
  name = file.substring(5, -3)
  how = {'args': pytest_args + files(file), 'protocol': 'tap', 'timeout': 900}
  test(name, pytest, suite: 'e2e', env: test_env, kwargs: how)

  # Tests that take the `server` or `start_server` fixture run again, on two nodes.
  if run_command('grep', '-Eq', '[(, ](start_)?server[,)]', file, check: false).returncode() == 0
    test(name + '_on_redis', pytest, suite: 'redis', env: on_redis_env, kwargs: how)
  endif
endforeach
