"""The HTTP API. The pages call it too, with their session in place of a token."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError

from ml.errors import OnsceneError
from webapp.accounts.access import BearerToken, BrowserSession

api = NinjaAPI(
    title="Onscene API",
    version="1",
    description="Get a token with `onscene user NAME --token`. Labels also stream from `/ws/analyses/ID?after=SEQ`.",
    urls_namespace="api",
    auth=[BearerToken(), BrowserSession()],
    docs=Swagger(settings={"validatorUrl": None}),  # the validator is a service on the internet
)
for app in ("analyses", "uploads", "inbox", "incidents", "review", "reports", "accounts", "catalog", "training"):
    api.add_router("", f"webapp.{app}.api.router")
api.add_router("/cameras", "webapp.cameras.api.router")


@api.exception_handler(OnsceneError)
def refuse(request: HttpRequest, error: OnsceneError) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(ValidationError)
def refuse_malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """Every error's `detail` is a sentence that a page can show."""
    causes = [f"{cause['loc'][-1]}: {cause['msg']}." for cause in error.errors]
    return api.create_response(request, {"detail": " ".join(causes)}, status=422)
