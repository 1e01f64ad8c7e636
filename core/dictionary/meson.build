core_sources += files(
  'bank.c', 'cbpdn.c', 'code.c', 'filters.c', 'fit.c', 'fourier.c', 'learn.c', 'lowpass.c',
  'motifs.c', 'renew.c', 'sparsity.c', 'stage.c',
)
kernel_sources += files('kernels.c')
