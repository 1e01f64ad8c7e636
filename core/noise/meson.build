core_sources += files('gain.c', 'keyfile.c', 'measure.c', 'patches.c', 'profile.c', 'range.c', 'report.c', 'spectrum.c')
kernel_sources += files('encode.c')
