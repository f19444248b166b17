"""Starts real, headless browsers that make no network requests of their own."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.firefox.service import Service as FirefoxService

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def start_chromium():
    options = webdriver.ChromeOptions()
    # Its sandbox refuses to run as root.
    for flag in FLAGS + ["--no-sandbox"] * (os.getuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    set_screen(driver, 1300, 900)
    return driver


def start_firefox(geckodriver, log_path):
    """Errors of scripts go to the log. Selenium can read the console only in Chromium."""
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    for name, value in {"network.dns.disabled": True, "network.proxy.type": 0, "general.smoothScroll": False,
                        "devtools.console.stdout.content": True, "fission.autostart": False}.items():
        options.set_preference(name, value)
    driver = webdriver.Firefox(service=FirefoxService(geckodriver, log_path=log_path), options=options)
    set_screen(driver, 1300, 900)
    return driver


def set_screen(driver, width, height, density=1):
    if driver.name == "firefox":
        driver.set_window_size(width, height)
        return
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                           {"width": width, "height": height, "deviceScaleFactor": density, "mobile": False})
