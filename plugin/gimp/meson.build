if not (gimp_host.found() and pictures.found())
  subdir_done()
endif

gimp3 = gimp_host.version().version_compare('>= 3')

# The manifest has Windows take UTF-8 file names, which Exiv2 hands to it as they are.
resources = (windows ? import('windows').compile_resources('windows.rc', depend_files: 'windows.manifest')
             : [])

executable(
  'sparse-denoise',
  resources,
  gimp3 ? ['gimp3.c', 'host3.c'] : ['gimp2.c', 'host2.c'],
  'call.c',
  'denoise.c',
  'denoise-procedure.c',
  'files.c',
  'files-procedure.c',
  'gimp-host.c',
  'job.c',
  'learn.c',
  'learn-procedure.c',
  'listing.c',
  'memory.c',
  'procedures.c',
  'recipe.c',
  'source.c',
  'dialogs/chooser.c',
  'dialogs/comparison.c',
  'dialogs/compose.c',
  'dialogs/controls.c',
  'dialogs/denoise-dialog.c',
  'dialogs/files-dialog.c',
  'dialogs/learn-dialog.c',
  'dialogs/monitor.c',
  'dialogs/navigator.c',
  'dialogs/noise-section.c',
  'dialogs/overlay.c',
  'dialogs/panel.c',
  'dialogs/plot.c',
  'dialogs/preset-menu.c',
  'dialogs/preview.c',
  'dialogs/thumbnail.c',
  'dialogs/view.c',
  'dialogs/view-input.c',
  'dialogs/widgets.c',
  'dialogs/window.c',
  'dialogs/worker.c',
  dependencies: [
    bridge,
    pictures,
    dependency(gimp3 ? 'gimpui-3.0' : 'gimpui-2.0', include_type: 'system'),
  ],
  win_subsystem: 'windows',
  install: true,
  install_dir: plugin_dir,
)
