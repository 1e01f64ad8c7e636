bridge = declare_dependency(
  link_with: static_library(
    'bridge', 'bridge.c',
    dependencies: [core, samples, gegl],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: [core, samples, gegl],
)
