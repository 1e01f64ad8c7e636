foreach folder : ['dictionary', 'transform', 'peers']
  subdir(folder)
endforeach
