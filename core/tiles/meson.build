core_sources += files('chain.c', 'plan.c', 'run.c', 'tile.c')
