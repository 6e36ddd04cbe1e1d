"""Frames for each CPU second of a `saliency` model, in both presets. Decoding is included, and loading is not.

.venv/bin/python -m tests.benchmarks.saliency MODEL CLIP
"""

import sys
import time
from pathlib import Path

from ml.registry import open_model
from ml.types import Options
from ml.video.decode import Video

if __name__ == "__main__":
    model, clip = open_model(sys.argv[1]), Path(sys.argv[2])
    for preset in ("fast", "paper"):
        # The presets share the LSTM's shape, and the time does not depend on its weights.
        pipeline = model.model_copy(update={"settings": {"preset": preset}}).load("cpu")
        began = time.process_time()
        frames = sum(len(update.frames) for update in pipeline.run(Video(clip), Options()))
        print(f"{preset}: {frames / (time.process_time() - began):.0f} frames for each CPU second")
