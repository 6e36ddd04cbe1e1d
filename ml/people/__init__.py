"""Following each person through a clip, and saying what they are doing."""
