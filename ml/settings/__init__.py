"""Each architecture's settings. They import no networks, so that the web process can make forms from them."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Flat, frozen and typed. A field's title and description are shown beside it in forms."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
