"""Our pages in headless Chromium, opened from disk as a reviewer opens them."""

import base64
import io
import os
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader
from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

SCREENS = {"desktop": (1280, 800), "phone": (375, 740), "small phone": (320, 640)}
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
CUT_OFF = """
const width = document.documentElement.clientWidth;
return [...document.body.querySelectorAll("*")].filter(element => {
  if (element.closest("svg *") || !element.checkVisibility({ visibilityProperty: true })) return false;
  const { left, right } = element.getBoundingClientRect();
  const clips = getComputedStyle(element).overflowX !== "visible" && !element.matches("input, svg");
  return left < -1 || right > width + 1 || (clips && element.scrollWidth > element.clientWidth + 1);
}).map(element => `${element.tagName} ${element.textContent.trim().slice(0, 40)}`);
"""
# A line may end at a hyphen, a dash or a slash. A word or a path too long for any phone's line has to wrap.
BROKEN_WORDS = r"""
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
const range = new Range(), broken = [];
while (walker.nextNode()) {
  const node = walker.currentNode;
  if (node.parentElement.closest("svg, script, template")) continue;
  const text = node.data.replace(/\S{31,}/g, long => " ".repeat(long.length));
  for (const word of text.matchAll(/[^ \n\t\u2013\u2014\/-]+/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const tops = [...range.getClientRects()].filter(box => box.width).map(box => box.top);
    if (Math.max(...tops) - Math.min(...tops) > 4) broken.push(word[0]);
  }
}
return broken;
"""


class Browser:
    """One tab. `driver` is Selenium's, for anything that is not here."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, path, fragment=""):
        self.driver.get("about:blank")  # or a second visit would only move within the page
        self.driver.get(Path(path).absolute().as_uri() + (f"#{fragment}" if fragment else ""))

    def set_screen(self, name):
        self.width, height = SCREENS[name]
        screen = {"width": self.width, "height": height, "deviceScaleFactor": 1, "mobile": "phone" in name}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def run(self, script, *arguments):
        """What the script returns. It gets the arguments as `arguments[0]` and so on."""
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def wait_until(self, is_done):
        WebDriverWait(self.driver, 20, poll_frequency=0.02).until(lambda _: is_done())

    def back(self):
        self.driver.back()

    def is_in_view(self, selector):
        """Whether its top is on the screen, with nothing over it."""
        return self.run(
            """const { left, top, width, height } = arguments[0].getBoundingClientRect();
            const uppermost = document.elementFromPoint(left + width / 2, top + Math.min(8, height / 2));
            return arguments[0].contains(uppermost)""",
            self.find(selector),
        )

    def is_focus_in_view(self):
        return self.run(
            """const { left, top, width, height } = document.activeElement.getClientRects()[0];
            const uppermost = document.elementFromPoint(left + width / 2, top + height / 2);
            return document.activeElement.contains(uppermost)"""
        )

    def broken_words(self):
        """Each word or figure that is drawn on more than one line."""
        return self.run(BROKEN_WORDS)

    def cut_off(self):
        """Whatever runs off a side of the screen, or must be scrolled sideways within its box."""
        widened = self.run("return document.documentElement.scrollWidth") > self.width
        return self.run(CUT_OFF) + ["the page is wider than the screen"] * widened

    def screenshot(self, path):
        Path(path).write_bytes(self.driver.get_screenshot_as_png())

    def print(self, path=None):
        """The text of each sheet, on letter paper unless the page asks for another. `path` gets the PDF."""
        printed = self.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
        pdf = base64.b64decode(printed["data"])
        if path:
            Path(path).write_bytes(pdf)
        return [sheet.extract_text() for sheet in PdfReader(io.BytesIO(pdf)).pages]


@pytest.fixture(scope="session")
def chromium():
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver_program):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with Chrome(options, ChromeService(driver_program)) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """At desktop width. A script's error, or a file that would not load, fails the test."""
    browser = Browser(chromium)
    browser.set_screen("desktop")
    yield browser
    assert [entry["message"] for entry in chromium.get_log("browser")] == []


@pytest.fixture(params=SCREENS)
def each_screen(browser, request):
    """The browser at desktop width, and then at two phones'."""
    browser.set_screen(request.param)
    return browser
