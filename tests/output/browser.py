"""Opens reports in headless Chromium. It runs on Debian's own Python, which has Selenium."""

import json
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


class Browser:
    def __init__(self, folder: Path) -> None:
        options = webdriver.ChromeOptions()
        # Chromium's sandbox cannot start as root, as in a container. The other flags keep it off the network.
        for flag in (
            "headless",
            "no-sandbox",
            "disable-gpu",
            "disable-quic",
            "no-first-run",
            "disable-background-networking",
            "disable-component-update",
            "disable-sync",
            "disable-dev-shm-usage",
            "window-size=1280,1000",
            "host-resolver-rules=MAP * ~NOTFOUND",
            f"user-data-dir={folder / 'profile'}",
        ):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.downloads = folder / "downloads"
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.downloads)}
        )

    def js(self, script: str, *arguments: object):
        return self.driver.execute_script(script, *arguments)

    def open(self, page: Path) -> None:
        self.driver.get("about:blank")
        self.requests()
        self.driver.get(page.as_uri())
        self.await_charts()

    def await_charts(self) -> None:
        wait_until(
            lambda: self.js(
                "return !document.querySelector(':is(header, .section[open]) figure:not([data-state=drawn])')"
            ),
            self.console,
        )

    def console(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def save_plot(self, kind: str) -> Path:
        """Clicks the first plot's button."""
        self.driver.find_element("xpath", f"//button[text()='Save as {kind.upper()}']").click()
        wait_until(lambda: list(self.downloads.glob(f"*.{kind}")), self.console)
        return next(self.downloads.glob(f"*.{kind}"))


def wait_until(condition, describe) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(describe())
        time.sleep(0.05)
