core_sources += files('describe.c', 'judge.c', 'summary.c')
kernel_sources += files('features.c')
