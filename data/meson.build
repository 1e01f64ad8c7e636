metainfo = 'org.gimp.GIMP.Plugin.SparseDenoise.metainfo.xml'
import('i18n').merge_file(
  input: metainfo + '.in',
  output: metainfo,
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)
