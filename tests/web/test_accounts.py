import pytest
from django.core.exceptions import ValidationError

from tests.stored import api_client
from webapp.accounts.enrol import enrol, first_admin_path, password_link
from webapp.accounts.models import Token, User

PASSWORD = "stretcher-north-41"
FORM = {"username": "chief", "password1": PASSWORD, "password2": PASSWORD}


def test_the_first_admin_link_works_once(db, client):
    link = first_admin_path()
    assert client.post(link, FORM).status_code == 302
    assert User.objects.get().role == "admin"
    assert client.get("/upload").status_code == 200
    assert client.post(link, {**FORM, "username": "second"}).status_code == 404
    assert User.objects.count() == 1


def test_a_made_up_first_admin_link_does_nothing(db, client):
    assert client.post(first_admin_path()[:-4], FORM).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_refused_and_the_link_still_works(db, client):
    link = first_admin_path()
    assert "too short" in client.post(link, {**FORM, "password1": "abc", "password2": "abc"}).text
    assert client.post(link, FORM).status_code == 302


def test_a_new_user_has_no_password_until_their_link_sets_one(owner, client):
    assert not owner.has_usable_password()
    link = password_link(owner)
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    client.post("/logout")
    assert "no longer works" in client.get(link).text
    assert client.post("/login", {"username": "owner", "password": PASSWORD}).status_code == 302


def test_a_user_joins_the_first_team_and_keeps_what_is_not_given(outsider):
    assert enrol("newcomer").team.name == "North"
    again = enrol("outsider")
    assert (again.pk, again.team.name, again.role) == (outsider.pk, "South", "admin")


@pytest.mark.parametrize(("name", "team"), [("two words", None), ("", None), ("fine", "x" * 81), ("fine", " ")])
def test_a_bad_name_makes_nothing(db, name, team):
    with pytest.raises(ValidationError):
        enrol(name, team)
    assert not User.objects.exists()


def test_tokens_are_not_stored_and_end_with_their_user(owner):
    assert Token.issue(owner) not in str(list(Token.objects.values()))
    api = api_client(owner)
    assert api.get("/api/models").status_code == 200
    User.objects.update(is_active=False)
    assert api.get("/api/models").status_code == 401


def test_the_command_line_gives_a_deactivated_user_no_link_or_token_that_would_not_work(owner):
    User.objects.update(is_active=False)
    with pytest.raises(ValidationError, match="deactivated"):
        enrol("owner")
