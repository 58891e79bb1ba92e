import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def tab(browser):
    """A tab shared by all tests. Each report has a unique path, which isolates its decisions."""
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def report(curate, tab):
    """Return a function that builds and opens a report. Page errors and HTTP requests fail."""
    errors = []
    listeners = {
        "pageerror": lambda error: errors.append(error.message),
        "request": lambda request: errors.extend(re.findall("^http.*", request.url)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(*arguments, width=1280):
        curate("report", *arguments, "-o", "report.html")
        tab.set_viewport_size({"width": width, "height": 900})
        tab.goto("about:blank")
        tab.goto(Path("report.html").resolve().as_uri())
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []
