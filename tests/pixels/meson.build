pictures = static_library('pictures', 'picture.c', dependencies: core)

# The suite "core" runs again under the sanitizers. The others measure errors on larger pictures.
failing_malloc = ['-Wl,--wrap=g_try_malloc_n']
if host_machine.system() == 'windows'
  failing_malloc += '-Wl,--wrap=__imp_g_try_malloc_n'
endif

foreach name, suite : {
  'content': 'pixels', 'geometry': 'pixels', 'values': 'pixels',
  'failures': 'core', 'properties': 'core',
}
  program = executable(
    'test-pixels-' + name, 'test-' + name + '.c',
    link_with: pictures,
    link_args: name == 'failures' ? failing_malloc : [],
    dependencies: core,
  )
  test('pixels-' + name, program, protocol: 'tap', suite: suite, timeout: 1200)
endforeach
