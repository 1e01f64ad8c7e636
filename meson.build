project(
  'sparse-denoise', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['buildtype=release', 'c_std=gnu11', 'warning_level=2'],
)

cc = meson.get_compiler('c')
# Debian's modules are for its own Python, whatever a version manager has put first.
system_python = import('fs').exists('/usr/bin/python3') ? '/usr/bin/python3' : 'python3'

add_project_arguments(
  '-DGETTEXT_PACKAGE="@0@"'.format(meson.project_name()),
  '-DSD_VERSION="@0@"'.format(meson.project_version()),
  '-DSD_LOCALEDIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
  '-Wno-missing-field-initializers', # fields left out are meant to be zero
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat-security',
  language: 'c',
)

subdir('presets')
subdir('core')
subdir('io')
subdir('command')
subdir('plugin')
subdir('po')
subdir('data')
subdir('tests')
subdir('bench')
subdir('train')
