subdir('command')
subdir('bridge')
subdir('gegl')
subdir('gimp')
