if not gegl.found()
  subdir_done()
endif

# GEGL's own operations and the one just built, but not one that the user has installed.
operations = environment({'XDG_CACHE_HOME': meson.current_build_dir()})
operations.set('GEGL_PATH', meson.project_build_root() / 'plugin/gegl', gegl.get_variable('pluginsdir'))

foreach name : ['bridge', 'operation']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: bridge),
       env: operations, depends: operation, protocol: 'tap', suite: ['gegl', 'operation'], timeout: 300)
endforeach
