bench_programs += executable('dictionary-solvers', 'solvers.c', dependencies: core)
