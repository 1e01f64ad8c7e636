@"%~dp0install.cmd" /remove
