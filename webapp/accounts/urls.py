from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.accounts import admin_views, views
from webapp.audit.views import audit_log

urlpatterns = [
    path("login", views.Login.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("setup/<code>", views.first_admin, name="first-admin"),
    path("password/<uidb64>/<token>", views.ChoosePassword.as_view(), name="password"),
    path("account", views.account, name="account"),
    path("account/password", views.change_password, name="change-password"),
    path("account/tokens", views.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token, name="revoke-token"),
    path("users", admin_views.users, name="users"),
    path("users/<int:user_id>", admin_views.user, name="user"),
    path("users/<int:user_id>/deactivate", admin_views.deactivate, name="deactivate"),
    path("users/<int:user_id>/link", admin_views.new_link, name="new-link"),
    path("audit", audit_log, name="audit"),
]
