bench_programs += executable('time-core', 'time-core.c', dependencies: core, build_by_default: false)
