"""The worker processes: they claim jobs and run them."""
