core_sources += files('network.c')
kernel_sources += files('dense.c')
core_sources += import('gnome').compile_resources(
  'weights-resource', 'weights.gresource.xml', c_name: 'sd_weights',
)
