"""Who is asking: a token or a signed-in browser, over HTTP or a socket."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie
from ninja.security import HttpBearer, SessionAuth

from webapp.accounts.models import Token, User


class SignedInRequest(HttpRequest):
    """The type of a request that has passed `login_required` or the API's authentication."""

    user: User


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := Token.owner_of(token):
            request.user = user
        return user


class BrowserSession(SessionAuth):
    def __call__(self, request: HttpRequest) -> Any:
        """A script with a wrong token should hear 401, not that it failed a CSRF check."""
        return super().__call__(request) if request.user.is_authenticated else None


def scope_headers(scope: dict[str, Any]) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def _token_in(headers: dict[str, str]) -> str | None:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret if scheme.lower() == "bearer" else None


def user_of(headers: dict[str, str]) -> User | None:
    """Whose token or session the headers carry, as the database has it now."""
    if (secret := _token_in(headers)) is not None:
        return Token.owner_of(secret)
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return user if isinstance(user, User) else None


def socket_user(scope: dict[str, Any]) -> User | None:
    headers = scope_headers(scope)
    # A browser sends cookies with a socket that any site opens, so they count only from our own pages.
    origin = headers.get("origin", "")
    own_page = origin and (origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get("host"))
    return user_of(headers) if own_page or _token_in(headers) is not None else None


def still_allowed(scope: dict[str, Any], user: User) -> bool:
    """False after a sign-out, a new password, a revoked token, a deactivation or a move to another team.

    A socket outlives the check that let it in, so it asks this each time that it reads.
    """
    now = socket_user(scope)
    return now is not None and (now.pk, now.team_id) == (user.pk, user.team_id)
