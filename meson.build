project(
  'sparse-denoise', 'c',
  version: '0.2.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['buildtype=release', 'c_std=gnu11', 'warning_level=2'],
)

cc = meson.get_compiler('c')
# Debian's modules are for its own Python, whatever a version manager has put first.
system_python = import('fs').exists('/usr/bin/python3') ? '/usr/bin/python3' : 'python3'

windows = host_machine.system() == 'windows'
bundle = get_option('bundle')
# A bundle has no prefix. Its operation finds its catalogues from its own folder.
locale_dir = (bundle ? meson.project_name() / 'locale'
              : get_option('prefix') / get_option('localedir'))
if bundle
  # What is linked in must not stand in for GIMP's own copy, nor that for ours.
  add_project_link_arguments(windows ? '-static' : '-static-libgcc', '-Wl,--exclude-libs,ALL',
                             '-Wl,--gc-sections', language: 'c')
endif

add_project_arguments(
  '-DGETTEXT_PACKAGE="@0@"'.format(meson.project_name()),
  '-DSD_VERSION="@0@"'.format(meson.project_version()),
  '-DSD_LOCALEDIR="@0@"'.format(locale_dir),
  '-Wno-missing-field-initializers', # fields left out are meant to be zero
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat-security',
  language: 'c',
)

# Each front end is built if its libraries are there.
gegl = dependency('gegl-0.4', include_type: 'system', required: false)
gimp_host = dependency('gimp-3.0', 'gimp-2.0', required: false)

subdir('presets')
subdir('core')
subdir('io')
subdir('command')
subdir('plugin')
subdir('po')
subdir('data')
if get_option('tests')
  subdir('tests')
endif
if not bundle
  subdir('bench')
  subdir('train')
endif
