import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.processes import PATIENCE_S

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def tab(browser):
    """A script error, a breach of the content security policy or a request to another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield tab
    assert not faults


@pytest.fixture
def page(server, owner, client, tab):
    """Signed in as the owner. The player does not start by itself."""
    client.force_login(owner)
    tab.context.add_cookies(
        [{"name": settings.SESSION_COOKIE_NAME, "value": client.session.session_key, "url": server.url}]
    )
    tab.emulate_media(reduced_motion="reduce")
    return tab
