foreach name : ['presets', 'models', 'shelf']
  test(
    'store-' + name, executable('test-store-' + name, 'test-' + name + '.c', dependencies: core),
    env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests'},
    protocol: 'tap', suite: 'core', timeout: 120,
  )
endforeach
