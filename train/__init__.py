"""Trains the noise meter and the speck finder on simulated noise. See README.md."""
