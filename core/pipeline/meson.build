core_sources += files(
  'analyse.c', 'apply.c', 'chain.c', 'learn.c', 'plan.c', 'recipe.c', 'sample.c', 'tile.c',
)
kernel_sources += files('finish.c', 'prepare.c', 'scales.c')
