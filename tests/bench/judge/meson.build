executable('weigh', 'weigh.c', dependencies: core_dep)
executable('enumerate', 'enumerate.c', dependencies: core_dep)
