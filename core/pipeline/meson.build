core_sources += files(
  'analyse.c', 'apply.c', 'detail.c', 'dictionary.c', 'frame.c', 'gain.c', 'graph.c', 'learn.c',
  'prepare.c', 'sample.c', 'survey.c',
)
kernel_sources += files('finish.c', 'scales.c')
