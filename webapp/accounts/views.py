from django import forms
from django.contrib.auth import login
from django.contrib.auth.forms import BaseUserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.enrol import enrol, opens_first_admin
from webapp.accounts.models import User


class FirstAdminForm(BaseUserCreationForm):  # type: ignore[type-arg]
    team_name = forms.CharField(max_length=80, required=False, help_text="Optional. Only your team sees its clips.")

    class Meta:
        model = User
        fields = ["username"]


def first_admin(request: HttpRequest, code: str) -> HttpResponse:
    form = FirstAdminForm(request.POST or None, label_suffix="")
    with transaction.atomic():
        if not opens_first_admin(code):
            return render(request, "accounts/spent_link.html", status=404)
        if not form.is_valid():
            return render(request, "accounts/first_admin.html", {"form": form})
        user = enrol(form.cleaned_data["username"], form.cleaned_data["team_name"], admin=True)
        user.set_password(form.cleaned_data["password1"])
        user.save()
    login(request, user)
    return redirect("home")
