"""A real browser, with no network."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in [*CHROMIUM_FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    # Given a driver, Selenium does not start its manager, which downloads browsers and reports usage.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def visit(browser, path, width=320, is_unfolded=False):
    """Open a page. Gives the addresses that it asked for, and the pixels by which it overflows sideways."""
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 700}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(path.as_uri())
    browser.execute_script(
        "document.querySelectorAll('details').forEach(each => each.open ||= arguments[0])", is_unfolded
    )
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"] == path.as_uri()
    ]
    overflow = browser.execute_script("return document.documentElement.scrollWidth") - width
    return [url for url in asked if url != path.as_uri() and not url.startswith("data:")], max(overflow, 0)


def text_of(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]
