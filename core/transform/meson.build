subdir('svr')
core_sources += files('basis.c', 'fit.c', 'passes.c')
kernel_sources += files('groups.c', 'match.c', 'sliding.c')
