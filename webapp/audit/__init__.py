"""Who uploaded, corrected, shared or deleted what."""
