from django.urls import path

from webapp.inbox import views

urlpatterns = [path("", views.inbox, name="home")]
