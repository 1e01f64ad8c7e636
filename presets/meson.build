# What is compiled into the library.

# NAME.preset, in menu order.
shipped_presets = ['fast', 'balanced', 'best', 'colour-only', 'film-scan', 'night-sky']

# dictionary-COUNT.model, the starting dictionaries.
shipped_filter_counts = []
