"""Signing in, and a user's own account."""

from typing import Any

from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.access import SignedInRequest
from webapp.accounts.enrol import enrol, opens_first_admin
from webapp.accounts.forms import ChangePasswordForm, ChoosePasswordForm, FirstAdminForm, LoginForm, TokenForm
from webapp.accounts.models import Token
from webapp.accounts.throttle import THROTTLED
from webapp.audit.models import Entry


class Login(auth.LoginView):
    template_name = "accounts/login.html"
    authentication_form = LoginForm

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, THROTTLED):
            response.status_code = 429
        return response


class ChoosePassword(auth.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    form_class = ChoosePasswordForm
    post_reset_login = True
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        Entry.record(form.user, Entry.Action.ACCOUNT, "Chose a password through a link")
        return super().form_valid(form)


def first_admin(request: HttpRequest, code: str) -> HttpResponse:
    form = FirstAdminForm(request.POST or None)
    with transaction.atomic():
        if not opens_first_admin(code):
            return render(request, "accounts/spent_link.html", status=404)
        if not form.is_valid():
            return render(request, "accounts/first_admin.html", {"form": form})
        user = enrol(form.cleaned_data["username"], form.cleaned_data["team_name"], admin=True)
        user.set_password(form.cleaned_data["password1"])
        user.save()
        Entry.record(user, Entry.Action.ACCOUNT, "Became the first admin")
    login(request, user)
    return redirect("home")


def _account_page(request: SignedInRequest, **context: Any) -> HttpResponse:
    blank = {"password_form": ChangePasswordForm(request), "token_form": TokenForm()}
    tokens = request.user.tokens.order_by("-pk")
    return render(request, "accounts/account.html", {**blank, "tokens": tokens, **context})


@login_required
@require_safe
def account(request: SignedInRequest) -> HttpResponse:
    return _account_page(request)


@login_required
@require_POST
def change_password(request: SignedInRequest) -> HttpResponse:
    form = ChangePasswordForm(request, request.POST)
    if not form.is_valid():
        return _account_page(request, password_form=form)
    update_session_auth_hash(request, form.save())
    Entry.record(request.user, Entry.Action.ACCOUNT, "Changed their password")
    return _account_page(request, password_changed=True)


@login_required
@require_POST
@never_cache
def make_token(request: SignedInRequest) -> HttpResponse:
    """The answer is the only place where the token ever appears."""
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _account_page(request, token_form=form)
    name = form.cleaned_data["name"]
    Entry.record(request.user, Entry.Action.ACCOUNT, f"Made the API token “{name}”")
    return _account_page(request, secret=Token.issue(request.user, name))


@login_required
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=token_id)
    token.delete()
    Entry.record(request.user, Entry.Action.ACCOUNT, f"Revoked the API token “{token.name}”")
    return redirect("account")
