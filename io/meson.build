# Image files and folders of them, for the command and the plug-in alike.
subdir('batch')
subdir('samples')
subdir('files')
