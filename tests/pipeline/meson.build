# The suite "core" runs again under the sanitizers. The others measure errors on larger pictures.
foreach name, suite : {
  'noise': 'pixels', 'uneven': 'pixels', 'defects': 'pixels', 'finish': 'pixels',
  'meter': 'core', 'transform': 'core',
}
  program = executable(
    'test-pipeline-' + name, 'test-' + name + '.c',
    include_directories: '../pixels',
    link_with: pictures,
    dependencies: core,
  )
  test('pipeline-' + name, program, protocol: 'tap', suite: suite, timeout: 1200,
       env: {'G_TEST_SRCDIR': meson.current_source_dir()})
endforeach
