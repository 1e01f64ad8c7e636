foreach folder : ['store', 'fuzz', 'dictionary', 'svr', 'pixels', 'pipeline', 'gegl']
  subdir(folder)
endforeach

# The front ends are tested from outside, with the system's Python where there is one.
python = import('python').find_installation(
  import('fs').exists('/usr/bin/python3') ? '/usr/bin/python3' : 'python3',
  modules: ['pytest', 'numpy', 'PIL'],
  required: false,
)
summary('Front ends', python.found() ? 'tested' : 'not tested: pytest, NumPy or Pillow is missing',
        section: 'Tests')
if not python.found()
  subdir_done()
endif

foreach folder : ['command', 'photos', 'gimp', 'gegl']
  test(
    'pytest-' + folder, python,
    args: ['-m', 'pytest', meson.current_source_dir() / folder, '--junitxml',
           meson.project_build_root() / 'meson-logs/pytest-@0@.junit.xml'.format(folder)],
    env: {
      'SD_BUILD_DIR': meson.project_build_root(),
      'PYTHONDONTWRITEBYTECODE': '1',
      'MALLOC_PERTURB_': '0', # meson's default would try GIMP's own use of memory
    },
    suite: folder,
    priority: 1, # the longest tests start first
    timeout: 1500,
  )
endforeach
