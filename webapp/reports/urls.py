from django.urls import path

from webapp.reports import public, views

urlpatterns = [
    path("analyses/<int:analysis_id>/report", views.report, name="report"),
    path("analyses/<int:analysis_id>/share", views.share, name="share"),
    path("analyses/<int:analysis_id>/exports", views.exports, name="exports"),
    path("incidents/<int:incident_id>/report", views.report, name="incident-report"),
    path("incidents/<int:incident_id>/share", views.share, name="incident-share"),
    path("s/<slug:slug>", public.page, name="shared"),
    path("s/<slug:slug>/report.pdf", public.pdf, name="shared-pdf"),
    path("s/<slug:slug>/analyses/<int:analysis_id>/pictures/<int:at_ms>", public.picture, name="shared-picture"),
    path("s/<slug:slug>/analyses/<int:analysis_id>/video", public.video, name="shared-video"),
]
