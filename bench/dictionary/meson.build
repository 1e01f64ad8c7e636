executable('dictionary-solvers', 'solvers.c', dependencies: core)
