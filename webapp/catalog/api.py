from ninja import Router, Schema

from ml.model import Card
from webapp.accounts.access import SignedInRequest
from webapp.catalog.choosing import on_offer

router = Router(tags=["models"])


class ModelOut(Schema):
    name: str
    version: str
    architecture: str
    description: str
    default: bool
    starter: bool
    takes_labels: bool
    labels: list[str]
    card: Card


@router.get("/models", response=list[ModelOut])
def list_models(request: SignedInRequest) -> list[dict[str, object]]:
    """The current version of each enabled model, with the default first. A starter's events stay out of the inbox."""
    return [
        {**dict(each.described), "takes_labels": each.described.takes_labels, "default": each.listing.default}
        for each in on_offer()
    ]
