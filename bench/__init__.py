"""Benchmarks and experiments. `bench/run` and `bench/papers` start them."""
