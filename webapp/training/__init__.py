"""Data sets, training runs and comparisons."""
