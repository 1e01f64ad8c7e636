# tests/fuzz/run links these with libFuzzer. Here they are only compiled, to keep them current.
static_library('fuzz-harnesses', 'preset.c', 'model.c', 'npy.c', dependencies: core)
if pictures.found()
  static_library('fuzz-picture', 'picture.c', dependencies: pictures)
endif
