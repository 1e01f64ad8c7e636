core_sources += files(
  'cpu.c', 'error.c', 'model.c', 'order.c', 'planes.c', 'pool.c', 'rect.c', 'showcase.c',
)
kernel_sources += files('pixels.c')
