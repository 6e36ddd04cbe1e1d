"""The product's settings, on a data directory of their own. Servers that tests start share its database.

With TEST_DATABASE_URL they run on that PostgreSQL database, which is dropped and made again. Use one process for that.
"""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("ONSCENE_") or name in ("DATABASE_URL", "REDIS_URL")]:
    del os.environ[name]
os.environ["ONSCENE_DATA"] = tempfile.mkdtemp(prefix="onscene-tests-")
atexit.register(shutil.rmtree, os.environ["ONSCENE_DATA"], ignore_errors=True)
if "TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]
# Playwright keeps an event loop running in the test's thread, which Django would take for an async view.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from webapp.settings import *  # noqa: E402, F403
from webapp.settings import DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
