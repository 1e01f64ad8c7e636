shared_module('train', 'module.c', dependencies: core, build_by_default: false)
