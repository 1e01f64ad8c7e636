bridge = declare_dependency(
  link_with: static_library(
    'bridge', 'bridge.c', 'samples.c',
    # So that the conversions are vectorised whatever a packager chose.
    c_args: ['-O3', '-fno-trapping-math'],
    dependencies: [core, gegl],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: [core, gegl],
)
