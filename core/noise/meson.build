core_sources += files('policy.c', 'profile.c', 'range.c', 'report.c', 'spectrum.c')
kernel_sources += files('encode.c')
