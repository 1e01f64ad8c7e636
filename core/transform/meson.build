subdir('svr')
