judge_dep = declare_dependency(
  link_with: static_library('judge', 'judge.c', 'parser.c', dependencies: core_dep),
  dependencies: core_dep,
)
executable('connectn-judge', 'main.c', dependencies: judge_dep, install: true)
