core_sources += files('basis.c', 'passes.c')
kernel_sources += files('groups.c', 'match.c', 'sliding.c')
