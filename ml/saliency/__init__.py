"""The stages of the motion-saliency paper. `stages.py` is its block diagram."""
