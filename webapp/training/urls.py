from django.urls import path

from webapp.training import views

urlpatterns = [
    path("data-sets", views.data_sets, name="data-sets"),
    path("data-sets/<int:data_set_id>", views.data_set, name="data-set"),
    path("training", views.runs, name="runs"),
    path("training/new", views.new_run, name="new-run"),
    path("training/<int:run_id>", views.run, name="run"),
    path("compare", views.compare, name="compare"),
    path("compare/<int:comparison_id>", views.comparison, name="comparison"),
]
