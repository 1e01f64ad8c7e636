core_sources += files('specks.c', 'stripes.c')
kernel_sources += files('outliers.c')
