# gexiv2 has another name from 0.16 on. A system may have both, but a process only GIMP's.
older_gexiv2 = cc.compiles('''#include <gexiv2/gexiv2.h>
  _Static_assert(GEXIV2_MINOR_VERSION < 15, "");''', dependencies: [core_libraries[0], gimp_host],
  name: 'gexiv2 before 0.16')

# GIMP and libvips both stand on these, gexiv2 aside, which only GIMP does.
file_libraries = [
  dependency(older_gexiv2 ? 'gexiv2' : 'gexiv2-0.16', version: '>= 0.14', include_type: 'system',
             required: false),
  dependency('lcms2', required: false),
  dependency('libheif', version: '>= 1.15', include_type: 'system', required: false),
  dependency('libjpeg', static: bundle, required: false), # its ABI differs between systems
  dependency('libpng', include_type: 'system', required: false),
  dependency('libtiff-4', version: '>= 4.5', include_type: 'system', required: false),
]
pictures = dependency('', required: false)
foreach library : file_libraries
  if not library.found()
    subdir_done()
  endif
endforeach

pictures = declare_dependency(
  link_with: static_library(
    'files',
    'bytes.c', 'colour.c', 'fits.c', 'format.c', 'headers.c', 'heif.c', 'jpeg.c', 'jpeg-markers.c',
    'jpeg-xmp.c', 'jxl.c', 'metadata.c', 'metadata-fit.c', 'notes.c', 'picture.c', 'png.c',
    'png-chunks.c', 'png-file.c', 'pnm.c', 'raster.c', 'read.c', 'refuse.c', 'scratch.c', 'tiff.c',
    'tiff-file.c', 'tiff-read.c', 'tiff-tags.c', 'write.c',
    # 0.16 deprecates the only calls that mean the same in both.
    c_args: older_gexiv2 ? [] : '-Wno-deprecated-declarations',
    dependencies: [core, samples, file_libraries],
  ),
  include_directories: '.',
  dependencies: [batch, samples, file_libraries],
)
