"""Drives the explorer in headless Chromium. CHROMIUM may name another build of it, such as google-chrome."""

import contextlib
import os
import shutil
import urllib.parse

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

BROWSER, DRIVER = shutil.which(os.environ.get("CHROMIUM", "chromium")), shutil.which("chromedriver")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --no-proxy-server"""


class Page:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, **state):
        self.driver.get(f"{self.url}/#{urllib.parse.urlencode(state)}")
        return self.settle()

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def settle(self):
        """Waits until the page has had no request or drawing under way for two frames."""
        script = """const done = arguments[0]; let calm = 0;
            const look = () => { calm = document.querySelector("[aria-busy]") ? 0 : calm + 1;
                                 calm > 2 ? done() : requestAnimationFrame(look); };
            look();"""
        self.driver.execute_async_script(script)
        return self

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.one(selector).text

    def click(self, selector):
        self.one(selector).click()
        return self.settle()

    def type(self, selector, text):
        self.one(selector).send_keys(Keys.CONTROL + "a" + Keys.NULL + text)
        return self.settle()


@contextlib.contextmanager
def chromium(url, *flags):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in [*FLAGS.split(), "--window-size=1440,1000", *flags, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(DRIVER), options=options) as driver:
        driver.set_script_timeout(60)
        yield Page(driver, url)
