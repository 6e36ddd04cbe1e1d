import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from tests.processes import bearer
from tests.stored import api_client, upload
from webapp.accounts.enrol import enrol, password_link
from webapp.accounts.models import Guess, User
from webapp.audit.models import Entry

PASSWORD, NEW_PASSWORD = "stretcher-north-41", "tourniquet-south-7"
CHOSEN = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def browser_of(user):
    user.set_password(PASSWORD)
    user.save()
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def chief(owner):
    return enrol("chief", "North", admin=True)


@pytest.fixture
def admin(chief):
    return browser_of(chief)


def secret_in(response):
    assert "no-store" in response["Cache-Control"]
    return re.search(r'id="secret" readonly value="([^"]+)"', response.text)[1]


def follow(link):
    client = Client()
    assert client.post(client.get(link).url, CHOSEN).status_code == 302
    return client


def sign_in(username="owner", password=PASSWORD, address="192.0.2.1"):
    return Client(REMOTE_ADDR=address).post("/login", {"username": username, "password": password}).status_code


def test_an_invitation_works_once_and_gives_the_team_and_role(admin, settings):
    settings.PUBLIC_URL = "https://onscene.example.org"
    link = secret_in(admin.post("/users", {"username": "medic", "team": "East", "role": "admin"}))
    assert link.startswith("https://onscene.example.org/password/")
    assert follow(link).get("/api/me").json() == {"username": "medic", "team": "East", "role": "admin"}
    assert "no longer works" in Client().get(link).text


def test_a_link_for_this_machine_only_says_so(admin, owner):
    assert "only on the machine" in admin.post(f"/users/{owner.pk}/link", HTTP_HOST="127.0.0.1:8000").text


@pytest.mark.parametrize("wrong", [{"username": "OWNER"}, {"username": "two words"}, {"team": " "}, {"role": "root"}])
def test_a_bad_invitation_changes_nobody(admin, wrong):
    before = list(User.objects.values())
    assert "errorlist" in admin.post("/users", {"username": "medic", "team": "East", "role": "admin", **wrong}).text
    assert list(User.objects.values()) == before


def test_a_moved_user_loses_the_old_teams_clips_and_both_logs_say_so(admin, owner, outsider, clip):
    analysis, api = upload(owner, clip), api_client(owner)
    admin.post(f"/users/{owner.pk}", {"team": "South", "role": "coordinator"})
    assert api.get(f"/api/analyses/{analysis.pk}").status_code == 404
    for reader in (admin, browser_of(outsider)):
        assert "Moved owner from North to South" in reader.get("/audit").text


def test_reactivating_brings_back_no_session_password_token_or_link(admin, owner):
    browser, api = browser_of(owner), api_client(owner)
    old_link = password_link(owner)
    admin.post(f"/users/{owner.pk}/deactivate")
    link = secret_in(admin.post(f"/users/{owner.pk}/link"))
    assert (browser.get("/api/me").status_code, api.get("/api/me").status_code, sign_in()) == (401, 401, 200)
    assert "no longer works" in Client().get(old_link).text
    assert follow(link).get("/api/me").status_code == 200


@pytest.mark.parametrize("path", ["", "/deactivate"])
def test_the_last_admin_who_can_sign_in_stays(admin, chief, outsider, path):
    def leave():
        return admin.post(f"/users/{chief.pk}{path}", {"team": "North", "role": "coordinator"})

    assert "only admin" in leave().text  # the other admin has no password yet
    assert admin.get("/users").status_code == 200
    browser_of(outsider)
    assert leave().status_code == 302
    assert admin.get("/users").status_code != 200


def test_a_new_password_needs_the_old_one_and_signs_other_browsers_out(owner):
    here, there = browser_of(owner), Client()
    there.force_login(owner)
    assert "errorlist" in here.post("/account/password", {"old_password": "wrong", **CHOSEN}).text
    assert "is changed" in here.post("/account/password", {"old_password": PASSWORD, **CHOSEN}).text
    assert (here.get("/api/me").status_code, there.get("/api/me").status_code) == (200, 401)
    assert (sign_in(), sign_in(password=NEW_PASSWORD)) == (200, 302)


def test_a_token_is_shown_once_and_works_until_its_own_user_revokes_it(owner, admin):
    browser = browser_of(owner)
    secret = secret_in(browser.post("/account/tokens", {"name": "<b>Drone"}))
    script, revoke = Client(headers=bearer(secret)), f"/account/tokens/{owner.tokens.get().pk}/revoke"
    assert admin.post(revoke).status_code == 404
    assert script.get("/api/me").json()["username"] == "owner"
    pages = browser.get("/account").text + browser.get("/audit").text
    assert "&lt;b&gt;Drone" in pages and "last used" in pages and "<b>Drone" not in pages and secret not in pages
    browser.post(revoke)
    assert script.get("/api/me").status_code == 401


@pytest.mark.parametrize("username", ["owner", "nobody"])
def test_five_wrong_passwords_stop_that_address_for_a_while(owner, username):
    browser_of(owner)
    assert [sign_in(username, "wrong") for _ in range(6)] == [200] * 5 + [429]
    assert (sign_in(username, ""), sign_in(username.upper())) == (200, 429)
    assert sign_in(address="192.0.2.2") == 302
    Guess.objects.update(at=F("at") - timedelta(minutes=15))
    assert sign_in(username) != 429


def test_guesses_spread_over_names_or_addresses_are_stopped_too(db):
    assert [sign_in(f"user{number}") for number in range(51)] == [200] * 50 + [429]
    assert [sign_in(address=f"198.51.100.{number}") for number in range(51)] == [200] * 50 + [429]


def test_right_passwords_are_not_counted_but_wrong_old_ones_are(owner):
    browser = browser_of(owner)
    assert {sign_in() for _ in range(7)} == {302}
    tries = [browser.post("/account/password", {"old_password": old, **CHOSEN}) for old in [*"abcde", PASSWORD]]
    assert "Too many wrong passwords" in tries[-1].text


def test_the_log_is_filtered_and_paged_with_a_fixed_number_of_queries(owner, teammate, django_assert_max_num_queries):
    for number in range(60):
        Entry.record(owner, Entry.Action.SHARE, f"Shared number {number}.")
    Entry.record(teammate, Entry.Action.DELETION, "Deleted one")
    browser = browser_of(owner)
    with django_assert_max_num_queries(6):
        first = browser.get("/audit?action=share").text
    assert "number 59." in first and "number 9." not in first and "Deleted one" not in first
    assert "number 9." in browser.get("/audit?action=share&page=2").text and "action=share&amp;page=2" in first
    by_teammate = browser.get("/audit?q=teammate").text
    assert "Deleted one" in by_teammate and "Shared number" not in by_teammate
