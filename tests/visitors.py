"""Visitors to the playground, each in a browser context of their own in real Chromium."""

import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_PATIENCE_MS = 60_000


def _go_without(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


@contextmanager
def chromium():
    """Playwright runs an event loop in this thread, so keep it no longer than one module."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        _go_without("Chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _go_without("the playwright package")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS.split())


class Visitor:
    def __init__(self, browser, url, **context):
        self.mishaps, self._answers = [], []
        self.page = page = browser.new_context(**context).new_page()
        page.set_default_timeout(_PATIENCE_MS)
        own = re.escape("{}://{}/".format(*urlsplit(url)))
        page.route(re.compile(f"^(?!{own})"), self._refuse)
        page.on("response", self._note)
        page.on("pageerror", lambda error: self.mishaps.append(str(error)))
        page.on("console", lambda m: "Security Policy" in m.text and self.mishaps.append(m.text))
        page.goto(url)
        self.sees(".status, .notice")

    def _refuse(self, route):
        self.mishaps.append(f"asked another host: {route.request.url}")
        route.abort()

    def _note(self, response):
        if response.status >= 400:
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

    def opens(self, tab):
        self.page.get_by_role("tab", name=tab).click()
        self.sees(f"#{tab.lower()} :is(.status, .catalog, .notice)")

    def presses(self, button):
        with self.page.expect_response(re.compile("/run/predict")):
            self.page.get_by_role("button", name=button).click()
        self.page.wait_for_selector("body:not([data-busy])")

    def chooses(self, label, option):
        self.page.get_by_label(label, exact=True).filter(visible=True).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def judges(self, button, severity=None, comment=""):
        if severity:
            self.page.get_by_label(severity).check()
        self.page.get_by_label("Comment").fill(comment)
        self.presses(button)

    def types(self, code):
        self.find(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def submits(self, code):
        self.types(code)
        self.presses("Run the tests")

    def tabs_to(self, name):
        """Presses Tab until the control with this text or label has the focus."""
        describe = "(document.activeElement.labels?.[0] ?? document.activeElement).innerText.trim()"
        for _ in range(40):
            if self.page.evaluate(describe) == name:
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {name}")

    @property
    def code(self):
        return "\n".join(self.find(".cm-line").all_text_contents())

    def snippet(self, language):
        return self.sees(f"[data-language={language}] pre")
