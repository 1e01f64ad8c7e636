# libvips itself stands on the other two.
image_libraries = [
  dependency('vips', version: '>= 8.14', include_type: 'system', required: false),
  dependency('libjpeg', required: false),
  dependency('lcms2', required: false),
]
foreach library : image_libraries
  if not library.found()
    message('The command is not built: it needs libvips, libjpeg and lcms2')
    subdir_done()
  endif
endforeach

command = executable(
  meson.project_name(),
  'denoise.c', 'format.c', 'jpeg.c', 'main.c', 'manage.c', 'options.c', 'picture.c', 'png.c',
  'quiet-blas.c', 'samples.c', 'save.c', 'study.c', 'tags.c', 'terminal.c', 'tiff.c',
  c_args: ['-O3', '-fno-trapping-math'], # for the loops of samples.c
  dependencies: [batch, image_libraries],
  install: true,
)
install_man('sparse-denoise.1')
