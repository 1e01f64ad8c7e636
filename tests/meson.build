foreach folder : ['store', 'dictionary', 'svr', 'pipeline', 'pixels']
  subdir(folder)
endforeach
