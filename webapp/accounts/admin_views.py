"""The pages on which an admin manages users. To anybody else they do not exist."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from webapp.accounts import members
from webapp.accounts.access import SignedInRequest
from webapp.accounts.enrol import password_link
from webapp.accounts.forms import InviteForm, PlaceForm
from webapp.accounts.models import Team, User

View = Callable[..., HttpResponseBase]

show_or_save = require_http_methods(["GET", "HEAD", "POST"])


def admin_required(view: View) -> View:
    @wraps(view)
    def checked(request: SignedInRequest, **ids: int) -> HttpResponseBase:
        if not request.user.is_admin:
            raise Http404
        return view(request, **ids)

    return never_cache(login_required(checked))


@admin_required
@show_or_save
def users(request: SignedInRequest) -> HttpResponse:
    form = InviteForm(request.POST or None, initial={"team": request.user.team.name})
    if form.is_valid():
        asked = form.cleaned_data
        return _link_page(request, members.invite(request.user, asked["username"], asked["team"], asked["role"]))
    everybody = User.objects.select_related("team").order_by("team__name", "-is_active", "username")
    return render(request, "accounts/users.html", {"form": form, "users": everybody, "teams": Team.objects.all()})


@admin_required
@show_or_save
def user(request: SignedInRequest, user_id: int) -> HttpResponse:
    form = PlaceForm(request.POST or None)
    if not form.is_valid():
        return _user_page(request, user_id, **({"form": form} if form.is_bound else {}))
    asked = form.cleaned_data
    return _change(request, user_id, lambda member: members.place(request.user, member, asked["team"], asked["role"]))


@admin_required
@require_POST
def deactivate(request: SignedInRequest, user_id: int) -> HttpResponse:
    return _change(request, user_id, lambda member: members.deactivate(request.user, member))


@admin_required
@require_POST
def new_link(request: SignedInRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, pk=user_id)
    members.let_in(request.user, member)
    return _link_page(request, member)


def _change(request: SignedInRequest, user_id: int, change: Callable[[User], None]) -> HttpResponse:
    member = get_object_or_404(User, pk=user_id)
    try:
        change(member)
    except ValidationError as error:
        return _user_page(request, user_id, refusal=" ".join(error.messages))
    return redirect("account" if member == request.user and not member.is_admin else "users")


def _user_page(request: SignedInRequest, user_id: int, **context: Any) -> HttpResponse:
    member = get_object_or_404(User, pk=user_id)
    form = PlaceForm(initial={"team": member.team.name, "role": member.role})
    context = {"member": member, "form": form, "teams": Team.objects.all(), **context}
    return render(request, "accounts/user.html", context)


def _link_page(request: SignedInRequest, member: User) -> HttpResponse:
    link = password_link(member, request.build_absolute_uri("/").rstrip("/"))
    local = urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1")
    return render(request, "accounts/link.html", {"member": member, "link": link, "only_this_machine": local})
