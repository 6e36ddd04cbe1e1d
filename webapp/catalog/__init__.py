"""The models that this installation has, and their versions."""
