subdir('svr')
core_sources += files('fit.c', 'matrix.c')
