"""Visitors to the playground, each in a browser context of their own in a real browser."""

import os
import re
import shutil
from contextlib import contextmanager
from copy import copy
from urllib.parse import urlsplit

import pytest

_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_PATIENCE_MS = 30_000


def _go_without(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


@contextmanager
def _playwright():
    """It runs an event loop in this thread, so keep it no longer than one module."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _go_without("the playwright package")
    with sync_playwright() as playwright:
        yield playwright


def program(*names):
    found = (shutil.which(name) or shutil.which(name, path="/usr/sbin") for name in names)
    return next(filter(None, found), None) or _go_without(f"{names[0]} on PATH")


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser")
    with _playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS.split())


@contextmanager
def firefox():
    """The system's own, over WebDriver BiDi. It would call home, but for a proxy that is shut."""
    path = program("firefox-esr", "firefox")
    offline = {"network.proxy.type": 1, "network.dns.disablePrefetch": True}
    for scheme in ("http", "ssl"):
        offline |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": 9}
    with _playwright() as playwright:
        browser = playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=offline
        )
        yield browser
        browser.close()


class Visitor:
    def __init__(self, browser, url, ready=".brief, .notice, .catalog", **context):
        self.mishaps, self._answers = [], []
        self.page = page = browser.new_context(**context).new_page()
        page.set_default_timeout(_PATIENCE_MS)
        own = re.escape("{}://{}/".format(*urlsplit(url)))
        page.route(re.compile(f"^(?!{own})"), self._refuse)
        page.on("response", self._note)
        page.on("pageerror", lambda error: self.mishaps.append(str(error)))
        page.on("console", lambda m: "Security Policy" in m.text and self.mishaps.append(m.text))
        page.goto(url)
        self.sees(ready)

    def _refuse(self, route):
        self.mishaps.append(f"asked another host: {route.request.url}")
        route.abort()

    def _note(self, response):
        if response.status in (404, 500) and "/web/open" not in response.url:
            self.mishaps.append(f"{response.status} from {response.url}")
        if response.request.resource_type in ("document", "fetch", "xhr") and response.ok:
            self._answers.append(response)

    def everything_received(self):
        return "\n".join(response.text() for response in self._answers)

    def find(self, selector):
        return self.page.locator(selector).filter(visible=True)

    def sees(self, selector, text=None):
        """Waits for it, and gives its whole text."""
        return self.find(selector).filter(has_text=text).first.text_content()

    def settles(self):
        """Waits until no request is out, and the controls can be used."""
        self.page.wait_for_selector("body:not([data-busy])")
        waiting = self.find(":is([data-act], [data-waits])[aria-disabled=true]")
        waiting.first.wait_for(state="detached")

    def opens(self, tab):
        self.page.get_by_role("link", name=tab, exact=True).click()
        self.sees("[aria-current=page]", tab)
        self.sees(".brief, .catalog")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def presses(self, name):
        self.button(name).click()
        self.page.wait_for_selector("body:not([data-busy])")

    def field(self, label):
        return self.page.get_by_label(label).filter(visible=True)

    def chooses(self, name, option):
        self.find(f"select[name={name}]").select_option(option)
        self.page.wait_for_selector("body:not([data-busy])")

    def judges(self, button, severity=None, comment=""):
        if severity:
            self.page.get_by_role("radio", name=severity).check()
        self.field("Comment").fill(comment)
        self.presses(button)

    def types(self, code):
        self.find(".editor textarea").fill(code)

    def submits(self, code):
        self.types(code)
        self.presses("Run the tests")

    def line(self, path, number):
        return self.find(f'.file .lines[data-path="{path}"] .row[data-line="{number}"]')

    def proves(self, defect):
        """The main path of a review, up to the verdict."""
        self.line(defect.path, defect.lines[0]).click()
        self.field("Comment").fill("This is wrong.")
        self.field("Reproducer").fill(defect.witness)
        self.presses("Run on base and head")
        self.sees("[data-run-on=head] .badge", "fails")

    def holds_back(self, route):
        """The server gets the next such request. Its answer waits in the list that this gives."""
        held = []
        self.page.route(f"**/web/{route}", lambda r: held.append((r, r.fetch())), times=1)
        return held

    def lets_through(self, held):
        while not held:
            self.page.wait_for_timeout(20)
        route, response = held[0]
        route.fulfill(response=response)

    def fails_once(self, route):
        self.page.route(f"**/web/{route}*", lambda r: r.abort(), times=1)

    def in_another_window(self, url):
        other = copy(self)
        other.page = self.page.context.new_page()
        other.page.goto(url)
        other.sees(".brief")
        return other

    def loses_the_answer(self, route, button):
        self.page.route(f"**/web/{route}", lambda r: r.fetch() and r.abort(), times=1)
        self.presses(button)
        self.sees(".notice", "The server can't be reached")

    def tabs_to(self, name):
        """Presses Tab until the control with this text or label has the focus."""
        describe = "(document.activeElement.labels?.[0] ?? document.activeElement).innerText"
        for _ in range(40):
            if self.page.evaluate(describe).strip().partition("\n")[0] == name:
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {name}")

    @property
    def code(self):
        return self.find(".editor textarea").input_value()

    def snippet(self, language):
        return self.sees(f"[data-language={language}] pre")
