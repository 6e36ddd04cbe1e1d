from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy
from django.views.generic import RedirectView

from webapp.accounts.views import first_admin
from webapp.analyses import views as analyses
from webapp.api import api
from webapp.jobs.views import healthz

choose_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/password.html", post_reset_login=True, success_url=reverse_lazy("home")
)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="upload"), name="home"),
    path("upload", analyses.upload, name="upload"),
    path("queue", analyses.queue, name="queue"),
    path("clips", analyses.clips, name="clips"),
    path("analyses/<int:analysis_id>", analyses.result, name="result"),
    path("login", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("setup/<code>", first_admin, name="first-admin"),
    path("password/<uidb64>/<token>", choose_password, name="password"),
    path("healthz", healthz, name="healthz"),
    path("api/", api.urls),
]
