from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.http import HttpRequest

from webapp.accounts.models import User
from webapp.accounts.throttle import counted_guess

PASSWORD_HINT = "At least 10 characters, and not a common password."


class Plain(forms.BaseForm):
    """Django's forms in fewer words."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if name.endswith("password1"):
                field.help_text = PASSWORD_HINT
            elif name.endswith("password2"):
                field.label, field.help_text = f"{self.fields[name[:-1] + '1'].label} again", ""


class LoginForm(Plain, auth.AuthenticationForm):
    error_messages = {**auth.AuthenticationForm.error_messages, "invalid_login": "The name or the password is wrong."}

    def clean(self) -> dict[str, Any]:
        if self.errors:  # Django checks no password then, which must not pass for a right one
            return self.cleaned_data
        assert self.request
        with counted_guess(self.request, self.cleaned_data["username"]):
            return super().clean()


class FirstAdminForm(Plain, auth.BaseUserCreationForm):  # type: ignore[type-arg]
    team_name = forms.CharField(max_length=80, required=False, help_text="Optional. Only your team sees its clips.")

    class Meta:
        model = User
        fields = ["username"]


class ChoosePasswordForm(Plain, auth.SetPasswordForm):  # type: ignore[type-arg]
    pass


class ChangePasswordForm(Plain, auth.PasswordChangeForm):
    def __init__(self, request: HttpRequest, data: Any = None) -> None:
        super().__init__(request.user, data)
        self.request = request
        self.fields["old_password"].widget.attrs.pop("autofocus")

    def clean_old_password(self) -> str:
        with counted_guess(self.request, self.request.user.get_username()):
            return super().clean_old_password()


class TokenForm(Plain, forms.Form):
    name = forms.CharField(max_length=80, label="What will use the token")


class PlaceForm(Plain, forms.Form):
    """A user's team and role."""

    team = forms.CharField(
        max_length=80, widget=forms.TextInput({"list": "teams"}), help_text="A new name makes a new team."
    )
    role = forms.ChoiceField(choices=User.Role.choices, help_text="An admin manages the users of every team.")


class InviteForm(PlaceForm):
    username = auth.UsernameField(max_length=150, validators=User._meta.get_field("username").validators)
    field_order = ["username"]

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("There is a user with this name already.")
        return username
