core_sources += files('check.c', 'describe.c', 'judge.c', 'summary.c')
kernel_sources += files('features.c')
