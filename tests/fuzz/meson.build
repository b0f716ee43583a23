sources = run_command(list_here, meson.current_source_dir(), 'fuzz_*.c', check: true)
fuzz_deps = [judge_dep, server_dep]
if not get_option('fuzz')
  # Never built, but this is how the linters learn to compile them.
  static_library('fuzz', sources.stdout().split(), dependencies: fuzz_deps, build_by_default: false)
  subdir_done()
endif

# Each fuzz_NAME.c is a target. What it learns stays in NAME.corpus, and what fails it in NAME-*.
foreach source : sources.stdout().split()
  name = source.substring(5, -2)
  stem = meson.current_build_dir() / name
  run_command('mkdir', '-p', stem + '.corpus', check: true)
  test(
    name,
    executable('fuzz_' + name, source, dependencies: fuzz_deps, link_args: '-fsanitize=fuzzer'),
    args: [
      '-max_total_time=5',
      '-max_len=4096',
      '-timeout=30',
      '-print_final_stats=1',
      '-artifact_prefix=' + stem + '-',
      '-dict=' + meson.current_source_dir() / 'words.dict',
      stem + '.corpus',
      meson.current_source_dir() / 'seeds',
    ],
    suite: 'fuzz',
    env: test_env,
    timeout: 0,
  )
endforeach
