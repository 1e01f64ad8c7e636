bench_programs += shared_module('svr', 'svr-module.c', dependencies: core, build_by_default: false)
