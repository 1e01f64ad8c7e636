foreach name : ['time-core', 'time-kernels']
  bench_programs += executable(name, name + '.c', dependencies: core, build_by_default: false)
endforeach
