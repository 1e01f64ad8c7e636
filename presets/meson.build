# What is compiled into the library.

# NAME.preset, in menu order.
shipped_presets = [
  'fast', 'balanced', 'best', 'dictionary-24', 'dictionary-30', 'colour-only', 'portrait',
  'film-scan', 'night-sky', 'document',
]

# Names that were once free for users' own presets, which therefore take the place of these.
yielding_presets = ['portrait', 'document']

# dictionary-COUNT.model, the starting dictionaries.
shipped_filter_counts = [24, 30]
