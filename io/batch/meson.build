batch = declare_dependency(
  link_with: static_library('batch', 'batch.c', dependencies: core),
  include_directories: '.',
  dependencies: core,
)
