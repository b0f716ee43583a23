sim_dep = declare_dependency(
  link_with: static_library(
    'sim',
    'audit.c',
    'cluster.c',
    'ledger.c',
    'node.c',
    'player.c',
    'store.c',
    'trace.c',
    'wire.c',
    'witness.c',
    'world.c',
    dependencies: server_dep,
  ),
  dependencies: server_dep,
)

sim_tests = {
  'million_steps': executable('simulate', 'main.c', dependencies: sim_dep),
  'scenes': executable('test_scenes', 'test_scenes.c', '../unit/main.c', dependencies: [check_dep, sim_dep]),
}
foreach name, program : sim_tests
  test(name, program, suite: 'sim', protocol: 'tap', env: test_env, timeout: 900)
endforeach
