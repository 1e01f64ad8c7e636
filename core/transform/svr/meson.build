core_sources += files('coder.c', 'steps.c', 'svr.c')
kernel_sources += files('coder-kernels.c')
