"""From what was seen to labels and events."""
