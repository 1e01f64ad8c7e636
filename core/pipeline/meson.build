core_sources += files(
  'analyse.c', 'apply.c', 'chain.c', 'detail.c', 'frame.c', 'gain.c', 'learn.c', 'plan.c', 'prepare.c',
  'recipe.c', 'sample.c', 'tile.c',
)
kernel_sources += files('finish.c', 'scales.c')
