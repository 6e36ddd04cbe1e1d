from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from webapp.accounts.views import first_admin

choose_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/password.html", post_reset_login=True, success_url=reverse_lazy("home")
)

urlpatterns = [
    path("login", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("setup/<code>", first_admin, name="first-admin"),
    path("password/<uidb64>/<token>", choose_password, name="password"),
]
