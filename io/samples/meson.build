samples = declare_dependency(
  link_with: static_library(
    'samples', 'samples.c',
    # So that the conversions are vectorised whatever a packager chose.
    c_args: ['-O3', '-fno-trapping-math'],
    dependencies: core_libraries,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: '.',
)
