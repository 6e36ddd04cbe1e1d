"""Data sets, the one training loop, and measuring a model."""
