node = find_program('node', version: '>=26', required: get_option('tests'), disabler: true)

files = run_command(list_here, meson.current_source_dir(), 'test_*.js', check: true)
foreach file : files.stdout().split()
  test(
    'page_' + file.substring(5, -3),
    node,
    args: ['--test-reporter=tap', files(file)],
    suite: 'web',
    protocol: 'tap',
    env: test_env,
    timeout: 900,
  )
endforeach
