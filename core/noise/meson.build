core_sources += files(
  'correlated.c', 'gain.c', 'keyfile.c', 'measure.c', 'patches.c', 'profile.c', 'range.c',
  'report.c', 'spectrum.c', 'tiers.c', 'white.c',
)
kernel_sources += files('encode.c')
