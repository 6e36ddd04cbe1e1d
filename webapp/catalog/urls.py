from django.urls import path

from webapp.catalog import trial_views, views
from webapp.catalog.system import system

urlpatterns = [
    path("models", views.catalogue, name="catalogue"),
    path("models/import", views.import_version, name="import-version"),
    path("models/<int:model_id>/enable", views.enable, name="enable-model"),
    path("models/<int:model_id>/disable", views.disable, name="disable-model"),
    path("models/<int:model_id>/default", views.make_default, name="make-default"),
    path("models/versions/<int:version_id>", views.version, name="version"),
    path("models/versions/<int:version_id>/promote", views.promote, name="promote"),
    path("models/versions/<int:version_id>/roll-back", views.roll_back, name="roll-back"),
    path("models/versions/<int:version_id>/delete", views.delete, name="delete-version"),
    path("models/versions/<int:version_id>/export", views.export, name="export-version"),
    path("models/versions/<int:version_id>/variant", trial_views.new_variant, name="new-variant"),
    path("models/trials/<int:trial_id>", trial_views.trial, name="trial"),
    path("models/trials/<int:trial_id>/edit", trial_views.edit_variant, name="edit-variant"),
    path("models/trials/<int:trial_id>/discard", trial_views.discard_trial, name="discard-trial"),
    path("system", system, name="system"),
]
