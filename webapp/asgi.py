import os
import tempfile
from importlib.resources import files

from django.conf import settings
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
# With max_age 0, browsers ask whether a file changed, so an upgrade never mixes old and new modules.
http = ServeStaticASGI(get_asgi_application(), max_age=0)
http.add_files(settings.STATIC_DIR, settings.STATIC_URL)
http.add_files(str(files("ninja") / "static"), settings.STATIC_URL)
http.add_files(str(files("plotly") / "package_data"), f"{settings.STATIC_URL}plotly/")
# Django spools each request body to the temporary folder, which on many systems is memory.
tempfile.tempdir = str(settings.SCRATCH_DIR)

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from django.urls import path  # noqa: E402

from webapp.analyses.consumer import AnalysisConsumer  # noqa: E402
from webapp.training.consumer import RunConsumer  # noqa: E402
from webapp.uploads.gate import BodyGate  # noqa: E402

sockets = URLRouter(
    [
        path("ws/analyses/<int:analysis_id>", AnalysisConsumer.as_asgi()),
        path("ws/runs/<int:run_id>", RunConsumer.as_asgi()),
    ]
)
application = ProtocolTypeRouter({"http": BodyGate(http), "websocket": sockets})
