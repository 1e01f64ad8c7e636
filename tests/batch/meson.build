test('batch', executable('test-batch', 'test-batch.c', dependencies: batch),
     protocol: 'tap', suite: 'core', timeout: 120)
