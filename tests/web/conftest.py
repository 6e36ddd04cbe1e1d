import pytest

from webapp.accounts.enrol import enrol


@pytest.fixture
def admin(owner, client):
    """The owner's browser, once they are an admin."""
    client.force_login(enrol("owner", admin=True))
    return client
