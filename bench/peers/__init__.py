"""Quality against CPU time beside other denoisers, and how our time and memory scale."""
