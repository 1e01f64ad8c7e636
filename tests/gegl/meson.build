if not gegl.found()
  subdir_done()
endif

# GEGL's basic operations and the one just built. Its other modules load libraries that leak, and
# would hide our own leaks from the sanitizer.
foreach name : ['gegl-core', 'gegl-common', 'transformops']
  name += windows ? '.dll' : '.so'
  configure_file(input: gegl.get_variable('pluginsdir') / name, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'])
endforeach
operations = environment({'XDG_CACHE_HOME': meson.current_build_dir()})
operations.set('GEGL_PATH', meson.project_build_root() / 'plugin/gegl', meson.current_build_dir(),
               separator: windows ? ';' : ':')

foreach name : ['bridge', 'operation']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: bridge),
       env: operations, depends: operation, protocol: 'tap', suite: ['gegl', 'operation'], timeout: 300)
endforeach
