import os
import tempfile

from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
http = get_asgi_application()
# Django spools each request body to the temporary folder, which on many systems is memory.
tempfile.tempdir = str(settings.SCRATCH_DIR)

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from django.urls import path  # noqa: E402

from webapp.analyses.consumer import AnalysisConsumer  # noqa: E402

sockets = URLRouter([path("ws/analyses/<int:analysis_id>", AnalysisConsumer.as_asgi())])
application = ProtocolTypeRouter({"http": http, "websocket": AuthMiddlewareStack(sockets)})
