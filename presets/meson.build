# What is compiled into the library.

# NAME.preset, in menu order.
shipped_presets = []

# dictionary-COUNT.model, the starting dictionaries.
shipped_filter_counts = []
