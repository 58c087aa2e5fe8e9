"""How long the library, a search in it and the campaign's set-up take to show, in a project of 5,000 essays.

python -m benchmarks.library [--essays 5000] [--home FOLDER]
"""

import time
from collections.abc import Callable

from playwright.sync_api import Locator

from benchmarks.dashboard import served_campaign


def report(name: str, action: Callable[[], object], shown: Locator) -> None:
    start = time.perf_counter()
    action()
    shown.wait_for()
    print(f"{name}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    with served_campaign(__doc__) as (page, url, essays):
        page.goto(f"{url}/account")
        page.get_by_role("heading", name="Your account").wait_for()
        total = page.get_by_text(f"{essays:,} essays", exact=True)
        report("Library", page.get_by_role("link", name="Library").click, total)
        report("Library, reloading the whole app", lambda: page.reload(wait_until="commit"), total)
        page.get_by_label("Search", exact=True).fill("of essay 17.")
        report("Search", lambda: page.keyboard.press("Enter"), page.get_by_text("1 essay", exact=True))
        page.get_by_test_id("stTopNavSection").filter(has_text="Campaign").click()
        report("Set-up", page.get_by_role("menuitem", name="Set-up").click, page.get_by_text("Assign the essays"))


if __name__ == "__main__":
    main()
