"""Simulated cameras and film, on which the presets meet peers tuned for each kind of noise."""
