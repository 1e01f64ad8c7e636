core_sources += files(
  'box.c', 'document.c', 'draw.c', 'file.c', 'model-file.c', 'model-shape.c', 'names.c',
  'noise-file.c', 'npy.c', 'overrides.c', 'preset-file.c', 'preset.c', 'setting-text.c',
  'settings.c', 'shelf.c', 'shipped.c',
)

shipped = {'files': '', 'presets': '', 'counts': ''}
foreach name : shipped_presets
  shipped += {
    'files': shipped['files'] + f'<file>@name@.preset</file>',
    'presets': shipped['presets'] + f'"@name@", ',
  }
endforeach
foreach count : shipped_filter_counts
  shipped += {
    'files': shipped['files'] + f'<file>dictionary-@count@.model</file>',
    'counts': shipped['counts'] + f'@count@, ',
  }
endforeach

configure_file(
  output: 'shipped-list.h',
  configuration: {
    'SD_SHIPPED_PRESETS': shipped['presets'],
    'SD_YIELDING_PRESETS': '"' + '", "'.join(yielding_presets) + '", ',
    'SD_SHIPPED_FILTER_COUNTS': shipped['counts'],
  },
)
core_sources += import('gnome').compile_resources(
  'shipped-resource',
  configure_file(input: 'shipped.gresource.xml.in', output: '@BASENAME@', configuration: shipped),
  source_dir: meson.project_source_root() / 'presets',
  c_name: 'sd_shipped',
)
