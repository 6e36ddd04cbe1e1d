"""`Router(auth=ADMINS_ONLY)`: to anybody else, the routes do not exist. Pages use `admin_required`."""

from django.http import Http404, HttpRequest
from ninja.security.base import AuthBase

from webapp.accounts.access import BearerToken, BrowserSession
from webapp.accounts.models import User


class AdminToken(BearerToken):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return _admin(super().authenticate(request, token))


class AdminSession(BrowserSession):
    def authenticate(self, request: HttpRequest, key: str | None) -> User | None:
        return _admin(super().authenticate(request, key))


def _admin(user: User | None) -> User | None:
    if user and not user.is_admin:
        raise Http404
    return user


ADMINS_ONLY: list[AuthBase] = [AdminToken(), AdminSession()]
