executable('weigh', 'weigh.c', dependencies: core_dep)
