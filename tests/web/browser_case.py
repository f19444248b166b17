"""A test case with a real browser: Chromium, or the one that $BROWSER_NAME names.

Every test also fails on an error in a script, and in Chromium on a request to anywhere else.
"""

import importlib.util
import json
import os
import shutil
import sys
import tempfile

from project import Project, eventually, web_tool

IS_FIREFOX = os.environ.get("BROWSER_NAME") == "firefox"
DRIVER = web_tool("geckodriver") if IS_FIREFOX else shutil.which("chromedriver")
if not (importlib.util.find_spec("selenium") and DRIVER):
    print("Skipped: this needs the browser, its driver and Selenium, which scripts/test --all installs")
    sys.exit(77)

from browsers import set_screen, start_chromium, start_firefox  # noqa: E402
from selenium.webdriver import Keys  # noqa: E402

GRID = {"a": [1, 2, 3, 4], "b": [10, 20, 30], "kind": ["x", "y"]}
GRID_SCRIPT = 'echo "hello from $a"; report 1 $((200 * a)); report 2 $((100 * a + b)) "\\"accuracy\\": $b"'


class BrowserCase(Project):
    @classmethod
    def setUpClass(cls):
        cls.log = cls.enterClassContext(tempfile.NamedTemporaryFile("r"))
        cls.browser = start_firefox(DRIVER, cls.log.name) if IS_FIREFOX else start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        set_screen(self.browser, 1300, 900)
        own = ("data:", self.url.split("?")[0].split("#")[0])
        if IS_FIREFOX:
            errors = [line for line in self.log.readlines() if "JavaScript error" in line]
            self.assertEqual([line for line in errors if any(f"error: {start}" in line for start in own)], [])
            return
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
        # Some tests stop the server.
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])
        self.assertTrue(any(url.startswith(own[1]) for url in urls))
        self.assertEqual([url for url in urls if not url.startswith(own)], [])

    def visit(self, url):
        self.url = url
        self.browser.get("about:blank")
        self.browser.get(url)
        self.expect("#counts h2", ["The sweep"])

    def report(self, script, *options, status=0, **settings):
        self.write_sweep(script, **settings)
        self.sweep("run", "s.yaml", "-j2", status=status)
        self.sweep("report", *options)
        self.visit((self.folder / "report.html").as_uri())

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def expect(self, selector, texts):
        eventually(lambda: self.texts(selector) == texts)
        self.assertEqual(self.texts(selector), texts)

    def find(self, selector):
        element = self.browser.find_element("css selector", selector)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'nearest'})", element)
        return element

    def find_named(self, name):
        """The element with this `data-keep` name."""
        return self.find(f'[data-keep="{name}"]')

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def open_trial(self, number):
        self.find_named(f"row {number}").click()
        self.expect("dialog[open] h2", [f"Trial {number}"])

    def assert_renders_cleanly(self):
        """No JavaScript placeholder such as `undefined` shows, and the page does not scroll sideways."""
        self.assertNotRegex(self.text("main, dialog"), r"undefined|NaN|\bnull\b|\[object|false")
        self.assertEqual(self.texts("[d*=NaN], [transform*=NaN], [cx*=NaN], [y*=NaN]"), [])
        self.assertTrue(self.browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"))

    def expect_text(self, selector, part):
        eventually(lambda: part in self.text(selector))
        self.assertIn(part, self.text(selector))

    def choose(self, selector, value):
        self.find(f'{selector} option[value="{value}"]').click()

    def type_filter(self, text):
        self.find("#search").send_keys(Keys.CONTROL, "a")
        self.press(text)
        applied = "return new URLSearchParams(location.hash.slice(1)).get('search')"
        self.assertTrue(eventually(lambda: self.browser.execute_script(applied) == text))

    def is_on_screen(self, selector):
        """Whether the element is in the window, with nothing over it."""
        return self.browser.execute_script("""return [...document.querySelectorAll(arguments[0])].some((node) => {
            const {x, y, width, height} = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        })""", selector)
