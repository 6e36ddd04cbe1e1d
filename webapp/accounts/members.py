"""What an admin does to accounts. Each change is in the audit log of every team that it touches."""

from django.core.exceptions import ValidationError
from django.db import transaction

from webapp.accounts.enrol import admins_who_can_sign_in, enrol, team_called
from webapp.accounts.models import Team, User
from webapp.audit.models import Entry


@transaction.atomic
def invite(admin: User, username: str, team_name: str, role: str) -> User:
    user = enrol(username, team_name, admin=role == User.Role.ADMIN)
    _record(admin, f"Invited {user.username} to {user.team.name} as {user.role}", user.team)
    return user


@transaction.atomic
def place(admin: User, user: User, team_name: str, role: str) -> None:
    if role != User.Role.ADMIN:
        _keep_an_admin(user)
    old_team, old_role = user.team, user.role
    user.team, user.role = team_called(team_name), role
    user.save(update_fields=["team", "role"])
    if user.team != old_team:
        _record(admin, f"Moved {user.username} from {old_team.name} to {user.team.name}", old_team, user.team)
    if role != old_role:
        _record(admin, f"Changed the role of {user.username} from {old_role} to {role}", user.team)


@transaction.atomic
def deactivate(admin: User, user: User) -> None:
    """Their password, sessions, links and tokens end for good, so reactivating does not bring a lost phone back in."""
    _keep_an_admin(user)
    user.is_active = False
    user.set_unusable_password()
    user.save(update_fields=["is_active", "password"])
    user.tokens.all().delete()
    _record(admin, f"Deactivated {user.username}", user.team)


@transaction.atomic
def let_in(admin: User, user: User) -> None:
    """Before a link that sets the user's password is shown. Whoever has that link can act as them."""
    if not user.is_active:
        user.is_active = True
        user.save(update_fields=["is_active"])
        _record(admin, f"Reactivated {user.username}", user.team)
    _record(admin, f"Made a password link for {user.username}", user.team)


def _keep_an_admin(leaving: User) -> None:
    # Locked, so that two admins cannot remove each other at the same moment.
    admins = list(admins_who_can_sign_in().select_for_update().order_by("pk"))
    if admins == [leaving]:
        raise ValidationError(f"{leaving.username} is the only admin who can sign in. Make another admin first.")


def _record(admin: User, text: str, *teams: Team) -> None:
    for team in teams:
        Entry.record(admin, Entry.Action.ACCOUNT, text, team)
