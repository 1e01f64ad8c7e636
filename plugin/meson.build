# GIMP and GEGL search their own folders and the user's, whatever our prefix. A system-wide prefix
# therefore installs into the first, and one in the home folder into the second.
system_wide = get_option('prefix') in ['/usr', '/usr/local']
home = import('fs').expanduser('~')
personal = (get_option('prefix') + '/').startswith(home + '/')

plugin_dir = get_option('plugin_dir')
if plugin_dir == '' and gimp_host.found()
  series = '.'.join(gimp_host.version().split('.')[0], gimp_host.version().split('.')[1])
  if system_wide
    plugin_dir = gimp_host.get_variable('gimplibdir') / 'plug-ins'
  elif personal
    plugin_dir = home / '.config/GIMP' / series / 'plug-ins'
  else
    plugin_dir = get_option('prefix') / get_option('libdir') / 'gimp' / series / 'plug-ins'
  endif
endif
# GIMP 3 loads a plug-in only from a folder of its own name.
plugin_dir = plugin_dir / meson.project_name()

operation_dir = get_option('operation_dir')
if operation_dir == '' and gegl.found()
  if system_wide
    operation_dir = gegl.get_variable('pluginsdir')
  elif personal
    operation_dir = home / '.local/share/gegl-0.4/plug-ins'
  else
    operation_dir = get_option('prefix') / get_option('libdir') / 'gegl-0.4'
  endif
endif

if gegl.found()
  subdir('bridge')
  subdir('gegl')
  subdir('gimp')
endif

plugin_place = gimp_host.found() ? plugin_dir : 'not built: libgimp is missing'
command_place = vips.found() ? get_option('prefix') / get_option('bindir') : 'not built: libvips is missing'
no_pictures = 'not built: gexiv2, lcms2, libheif, libjpeg, libpng or libtiff is missing'
summary({
  'GIMP plug-in': pictures.found() ? plugin_place : no_pictures,
  'Command': pictures.found() ? command_place : no_pictures,
  'GEGL operation': gegl.found() ? operation_dir : 'not built: GEGL is missing',
}, section: 'Installs into')
