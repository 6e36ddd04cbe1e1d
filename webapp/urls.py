from django.urls import include, path

from webapp.analyses import views as analyses
from webapp.api import api
from webapp.jobs.views import healthz

urlpatterns = [
    path("upload", analyses.upload, name="upload"),
    path("queue", analyses.queue, name="queue"),
    path("clips", analyses.clips, name="clips"),
    path("analyses/<int:analysis_id>", analyses.result, name="result"),
    path("", include("webapp.accounts.urls")),
    path("", include("webapp.inbox.urls")),
    path("", include("webapp.incidents.urls")),
    path("", include("webapp.reports.urls")),
    path("", include("webapp.catalog.urls")),
    path("", include("webapp.training.urls")),
    path("healthz", healthz, name="healthz"),
    path("api/", api.urls),
]
