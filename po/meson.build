# GIMP wants a plug-in's catalogues beside it; the command and the operation use locale_dir.
locale_dirs = [bundle ? operation_dir / locale_dir : locale_dir]
if gimp_host.found()
  locale_dirs += plugin_dir / 'locale'
endif

# Made at set-up, since meson can install a build target neither twice nor under another name.
foreach language : import('fs').read('LINGUAS').split()
  catalogue = configure_file(
    input: language + '.po',
    output: language + '.mo',
    command: [find_program('msgfmt'), '--check-format', '-o', '@OUTPUT@', '@INPUT@'],
  )
  foreach folder : locale_dirs
    install_data(catalogue, install_dir: folder / language / 'LC_MESSAGES',
                 rename: meson.project_name() + '.mo')
  endforeach
endforeach
