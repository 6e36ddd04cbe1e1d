from ninja import Router
from typing_extensions import TypedDict

from webapp.accounts.access import SignedInRequest

router = Router(tags=["accounts"])


class Me(TypedDict):
    username: str
    team: str
    role: str


@router.get("/me", response=Me)
def get_me(request: SignedInRequest) -> Me:
    """Whose token this is, and so which team an upload would go to."""
    return Me(username=request.user.username, team=request.user.team.name, role=request.user.role)
