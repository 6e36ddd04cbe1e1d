"""Recognition. Knows nothing of Django or Celery."""

import os

# Onscene sends no usage statistics, and these libraries read their switches when imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
