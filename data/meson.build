metainfo = 'org.gimp.GIMP.Plugin.SparseDenoise.metainfo.xml'
import('i18n').merge_file(
  input: metainfo + '.in',
  output: metainfo,
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)

# The manual lies beside the plug-in, where its Help buttons look for it.
markdown = import('python').find_installation(system_python, modules: ['markdown'], required: false)
summary('Manual', markdown.found() and gimp_host.found() ? plugin_dir / 'manual'
        : 'not built: libgimp or Python-Markdown is missing', section: 'Installs into')
if not (markdown.found() and gimp_host.found())
  subdir_done()
endif

pages = {'markdown': [], 'html': []}
foreach page : ['architecture', 'batch', 'benchmarks', 'command', 'dictionary', 'formats',
                'how-it-works', 'installing', 'layer-effect', 'noise', 'paper-dictionaries',
                'paper-transforms', 'presets', 'using']
  pages += {
    'markdown': pages['markdown'] + f'../docs/@page@.md',
    'html': pages['html'] + f'@page@.html',
  }
endforeach
custom_target(
  'manual',
  input: pages['markdown'],
  output: pages['html'],
  command: [markdown, files('make_manual.py'), '@OUTDIR@', '@INPUT@'],
  install: true,
  install_dir: plugin_dir / 'manual',
)
install_subdir('../docs/images', install_dir: plugin_dir / 'manual')
