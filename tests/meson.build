foreach folder : ['store', 'batch', 'fuzz', 'dictionary', 'svr', 'pixels', 'pipeline', 'gegl']
  subdir(folder)
endforeach

if bundle
  subdir_done()
endif

# The front ends are tested from outside.
python = import('python').find_installation(
  system_python,
  modules: ['pytest', 'numpy', 'PIL'],
  required: false,
)
summary('Front ends', python.found() ? 'tested' : 'not tested: pytest, NumPy or Pillow is missing',
        section: 'Tests')
if not python.found()
  subdir_done()
endif

# Each has a suite, a folder, and words that choose among its tests.
runs = {
  'command': ['command', 'command', ''],
  'files-by-command': ['command', 'files', 'not folder'],
  'files-by-folder': ['gimp', 'files', 'folder'],
  'photos': ['photos', 'photos', ''],
  'gimp': ['gimp', 'gimp', ''],
  'install': ['install', 'install', ''],
  'gegl': ['gegl', 'gegl', ''],
}
foreach name, run : runs
  test(
    'pytest-' + name, python,
    args: ['-m', 'pytest', meson.current_source_dir() / run[1], '-k', run[2], '--junitxml',
           meson.project_build_root() / 'meson-logs/pytest-@0@.junit.xml'.format(name)],
    env: {
      'SD_BUILD_DIR': meson.project_build_root(),
      'SD_SANITIZER': get_option('b_sanitize'),
      'PYTHONDONTWRITEBYTECODE': '1',
      'MALLOC_PERTURB_': '0', # meson's default would try GIMP's own use of memory
    },
    suite: run[0],
    priority: 1, # the longest tests start first
    timeout: 1500,
  )
endforeach
