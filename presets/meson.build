# What is compiled into the library.

# NAME.preset, in menu order.
shipped_presets = ['fast', 'balanced', 'best', 'dictionary-24', 'dictionary-30', 'colour-only', 'film-scan', 'night-sky']

# dictionary-COUNT.model, the starting dictionaries.
shipped_filter_counts = [24, 30]
