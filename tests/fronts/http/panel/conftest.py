"""The panel in real Chromium."""

import shutil
from urllib.parse import urlencode

import pytest

from tests.conversations.conftest import talk

__all__ = ["talk"]

NARROW = {"width": 400, "height": 700}


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, since Playwright keeps an event loop running that would trip up other tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, server):
    """No script may fail, break the page's policy, or ask anything of another machine."""
    faults = []
    with browser.new_context(viewport={"width": 1300, "height": 850}, reduced_motion="reduce") as context:
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("dialog", faults.append)
        context.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        context.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or faults.append(asked.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def visit(page, server):
    """Open a view of the panel, signed in."""

    def visit(view="memories", *, narrow=False, **params):
        if narrow:
            page.set_viewport_size(NARROW)
        if not page.url.startswith(server.url):
            page.goto(f"{server.url}/#token={server.keys.for_person(once=True)}")
            page.locator(".rows:not([inert]) > *").first.wait_for()
        if view != "memories" or params:
            page.goto(f"{server.url}/#/{view}?{urlencode(params)}")
        return page

    return visit


@pytest.fixture
def open_memory(visit):
    def open_memory(name, scope="local", **options):
        page = visit(open=name, **{"in": scope}, **options)
        page.locator(".pane .crumbs").wait_for()
        return page

    return open_memory
