operation = shared_module(
  'sparse-denoise-gegl', 'canvas.c', 'operation.c', 'presets.c', 'properties.c', 'sliders.c',
  name_prefix: '',
  c_args: '-DG_LOG_DOMAIN="sparse-denoise"',
  dependencies: bridge,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: operation_dir,
)
