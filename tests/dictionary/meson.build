foreach name : ['cbpdn', 'learn', 'stage']
  test(
    'dictionary-' + name,
    executable('test-' + name, 'test-' + name + '.c', 'planted.c', dependencies: core),
    protocol: 'tap', suite: 'core', timeout: 120,
  )
endforeach
