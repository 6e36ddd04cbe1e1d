"""Who is asking: a token or a signed-in browser, over HTTP or a socket."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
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


def socket_user(scope: dict[str, Any]) -> User | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return Token.owner_of(secret)
    # A browser sends cookies with a socket that any site opens, so they count only from our own pages.
    origin = headers.get("origin", "")
    own_page = origin and (origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get("host"))
    user: User = scope["user"]
    return user if own_page and user.is_authenticated else None
