vips = dependency('vips', version: '>= 8.14', include_type: 'system', required: false)
if bundle or not (vips.found() and pictures.found())
  subdir_done()
endif

command = executable(
  meson.project_name(),
  'denoise.c', 'main.c', 'manage.c', 'options.c', 'quiet-blas.c', 'study.c', 'terminal.c',
  'vips-host.c',
  dependencies: [pictures, vips],
  install: true,
)
install_man('sparse-denoise.1')
