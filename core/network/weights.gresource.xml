<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/sparse-denoise">
    <file>meter.weights</file>
    <file>specks.weights</file>
  </gresource>
</gresources>
