foreach name : ['steps', 'learning']
  test(
    'svr-' + name, executable('test-svr-' + name, 'test-' + name + '.c', dependencies: core),
    protocol: 'tap', suite: 'core', timeout: 120,
  )
endforeach
