"""Making accounts. Nobody is ever given a password: they get a link that lets them choose one."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from webapp.accounts.models import Team, User

FIRST_TEAM = "Rescue team"
FIRST_ADMIN_SALT = "first-admin"
FIRST_ADMIN_LINK_LASTS = timedelta(days=1)


@transaction.atomic
def enrol(username: str, team_name: str | None = None, admin: bool = False) -> User:
    """Create what is missing. An existing user changes only in what is given."""
    username = User.normalize_username(username)
    user = User.objects.filter(username=username).first()
    if user is None:
        user = User(username=username, team=team_called(team_name))
        user.set_unusable_password()
    elif not user.is_active:
        raise ValidationError(f"{username} is deactivated. An admin can reactivate them on the Users page.")
    elif team_name:
        user.team = team_called(team_name)
    if admin:
        user.role = User.Role.ADMIN
    user.full_clean()
    user.save()
    return user


def team_called(name: str | None) -> Team:
    teams = Team.objects.filter(name=name.strip()) if name else Team.objects.order_by("id")
    team = teams.first() or Team(name=(name or FIRST_TEAM).strip())
    team.full_clean()
    team.save()
    return team


def password_link(user: User, reached_at: str = "") -> str:
    """It goes to the public address, or else to `reached_at`, or else to where this data directory was last served."""
    last_served = settings.DATA_DIR / "address"
    address = settings.PUBLIC_URL or reached_at
    address = address or (last_served.read_text() if last_served.exists() else "http://127.0.0.1:8000")
    user_code = urlsafe_base64_encode(str(user.pk).encode())
    return address + reverse("password", args=[user_code, default_token_generator.make_token(user)])


def admins_who_can_sign_in() -> QuerySet[User]:
    admins = User.objects.filter(role=User.Role.ADMIN, is_active=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def needs_first_admin() -> bool:
    return not admins_who_can_sign_in().exists()


def first_admin_path() -> str:
    return reverse("first-admin", args=[signing.dumps("admin", salt=FIRST_ADMIN_SALT)])


def opens_first_admin(code: str) -> bool:
    try:
        signing.loads(code, salt=FIRST_ADMIN_SALT, max_age=FIRST_ADMIN_LINK_LASTS)
    except signing.BadSignature:
        return False
    return needs_first_admin()
