"""Starts Chromium, and takes the steps in it that several benchmarks need."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.harness.server import TIMEOUT_SECONDS


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


def new_page(browser: Browser) -> Page:
    """A page in a new profile, so its cache is empty."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(1000 * TIMEOUT_SECONDS)
    return page


def wait_for_model(page: Page) -> None:
    page.get_by_text("The model is ready").wait_for()


def paste(page: Page, text: str) -> Locator:
    """Pastes an essay on the first page, and returns the button that segments it."""
    page.get_by_placeholder("Paste an essay here").fill(text)
    return page.get_by_role("button", name="Find the topics")


def wait_for_figures(page: Page) -> None:
    page.wait_for_selector(".sf-figures[data-drawn]:not(.waiting)", state="attached")


def open_pasted(page: Page, url: str, text: str) -> None:
    page.goto(url)
    paste(page, text).click()
    wait_for_figures(page)


def shown_essay_id(page: Page) -> int:
    return page.evaluate("Number(new URL(location).searchParams.get('id'))")
