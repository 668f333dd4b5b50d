"""What the browser tests do over and over."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def button(place, label):
    return place.get_by_role("button", name=label, exact=True)


def press(place, label):
    button(place, label).click()


def field(place, label):
    return place.get_by_label(label, exact=True)


def add_rule(page, recipe="Something else"):
    press(page, "Add a rule")
    page.locator(".recipes button", has_text=recipe).click()


def card(page, name):
    return page.locator(".proposal", has=page.get_by_role("heading", name=name, exact=True))


def hold_back(page, address):
    """Keep the requests for it waiting, until the function that this returns is called."""
    waiting, is_open = [], []

    def release():
        is_open.append(True)
        for route in waiting:
            route.continue_()

    page.route(address, lambda route: route.continue_() if is_open else waiting.append(route))
    release.waiting = waiting
    return release
