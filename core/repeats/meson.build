core_sources += files('index.c')
kernel_sources += files('pooling.c')
