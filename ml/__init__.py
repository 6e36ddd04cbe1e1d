"""Recognition. Knows nothing of Django or Celery."""

import os

# Onscene sends no usage statistics, and these libraries read their switches when imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
# The stages of an analysis already share out the cores. These pools would spin on them between small jobs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
