"""The torch modules of the `two-stream` and `keyframe-fusion` architectures."""
