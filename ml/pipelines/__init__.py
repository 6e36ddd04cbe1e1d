"""One module per architecture. Each only composes the parts in `ml.vision` and `ml.actions`."""
