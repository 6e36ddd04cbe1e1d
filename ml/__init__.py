"""Recognition. Knows nothing of Django or Celery."""

import os

# Onscene sends no usage statistics, and huggingface_hub reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
