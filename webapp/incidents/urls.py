from django.urls import path

from webapp.incidents import views

urlpatterns = [
    path("incidents", views.incidents, name="incidents"),
    path("incidents/<int:incident_id>", views.incident, name="incident"),
]
