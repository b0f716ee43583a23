pytest = find_program('pytest-3', 'pytest', required: get_option('tests'), disabler: true)
pytest_args = ['-p', 'no:cacheprovider', '-p', 'no:terminal', '-p', 'tap_report']
test_env.prepend('PYTHONPATH', meson.current_source_dir())

files = run_command(list_here, meson.current_source_dir(), 'test_*.py', check: true)
foreach file : files.stdout().split()
  test(
    file.substring(5, -3),
    pytest,
    args: pytest_args + files(file),
    suite: 'e2e',
    protocol: 'tap',
    env: test_env,
    timeout: 900,
  )
endforeach
