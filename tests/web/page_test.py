"""The page, in real Chromium. Every test also fails on a console error or a request to anywhere else."""

import importlib.util
import json
import shutil
import sqlite3
import sys
import unittest
from contextlib import closing

from project import Project, eventually

if not (importlib.util.find_spec("selenium") and shutil.which("chromedriver")):
    print("Skipped: this needs Chromium, its driver and Selenium, which scripts/test --all installs")
    sys.exit(77)

from chromium import set_screen, start_chromium  # noqa: E402
from selenium.webdriver import ActionChains, Keys  # noqa: E402

GRID = {"a": [1, 2, 3, 4], "b": [10, 20, 30], "kind": ["x", "y"]}
GRID_SCRIPT = 'echo "hello from $a"; report 1 $((200 * a)); report 2 $((100 * a + b)) "\\"accuracy\\": $b"'
MARKUP = "</script><img src=x onerror=alert(1)>{{data}}<!--"


class Page(Project):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        set_screen(self.browser, 1300, 900)
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertIn(self.url, urls)
        self.assertEqual([url for url in urls if not url.startswith(("data:", self.url))], [])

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

    def test_a_slow_trial_has_a_flame_graph_that_zooms(self):
        (self.folder / "<b>.py").write_text("""import time
def fetch(): time.sleep(0.3)
for epoch in range(1, 8):
    time.sleep(0.06)
    if epoch > 4: fetch()
    print("epoch", epoch, "loss", 1 / epoch)""")
        self.report("python3 '<b>.py'", parameters={"a": [1]})
        self.open_trial(0)
        self.assertIn("Where: fetch (<b>.py:2)", self.text("dialog .where"))
        bars = {bar.text.split(": ")[0]: bar for bar in self.browser.find_elements("css selector", ".flame button")}
        self.assertGreater(bars["fetch (<b>.py:2)"].size["width"], bars["all"].size["width"] / 2)
        self.assertRegex(bars["fetch (<b>.py:2)"].get_attribute("style"), r"--gained: (100|9\d)")
        bars["<module> (<b>.py:5)"].click()
        self.assertEqual([text.split(": ")[0] for text in self.texts(".flame button")],
                         ["all", "<module> (<b>.py:5)", "fetch (<b>.py:2)", "time.sleep"])
        self.find(".flame button").click()
        self.assertIn("<b>.py:4", self.text(".flame"))

    def test_shows_the_summary_first_and_draws_every_chart(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        self.expect("#best .figure", ["110 loss in trial 0"])
        self.assertRegex(self.text("#best pre"), "trial.sh --a=1 --b=10 --kind=x$")
        self.assertIn("24 completed", self.text("#counts"))
        self.assertEqual(self.texts("#importance tbody th")[:2], ["a", "b"])
        self.expect("#heat tbody tr:nth-child(2) button", ["210", "220", "230"])
        self.expect("#curves .legend a", ["0", "1", "2", "3", "4"])
        self.expect("#best-so-far .legend a", ["0"])
        self.assertIn(self.texts("#pareto .legend a")[-1], ["0", "1"])
        painted = """return [...document.querySelectorAll('canvas')].map((canvas) =>
            canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
        self.assertEqual(self.browser.execute_script(painted), [True] * 6)
        self.assert_renders_cleanly()

    def test_sorts_searches_and_turns_pages(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        self.find_named("sort metrics.loss").click()
        self.assertEqual(self.texts("#table td:nth-child(2)")[:3], ["430", "430", "420"])
        self.press(Keys.ENTER)
        self.find_named("Next").click()
        self.expect("#table td:nth-child(2)", ["420", "420", "430", "430"])
        self.find("#search").send_keys("a >= 3 b<20 kind=y")
        self.expect("#table a", ["13", "19"])
        self.find("#metric").send_keys("accuracy")
        self.expect("#table td:nth-child(2)", ["10", "10"])

    def test_brushes_and_cells_filter_the_rest(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        axis = self.find('[data-keep="axis params.a"] .overlay')
        ActionChains(self.browser).move_to_element_with_offset(axis, 4, -126).click_and_hold() \
            .move_by_offset(0, 60).move_by_offset(0, 60).release().perform()
        self.expect("#chips button", ["a 3 to 4 ×"])
        self.expect("#shown", ["12 of 24 trials"])
        self.expect("#curves .legend a", ["12", "13", "14", "15", "16"])
        self.assertEqual(len(self.texts("#heat .unselected")), 6)
        self.find_named("cell 1 2").click()
        self.expect("#table a", ["10", "11"])
        self.find_named("Clear all the filters").click()
        self.expect("#shown", ["24 trials"])

    def test_works_by_keyboard(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        self.find_named("axis params.b").send_keys(Keys.UP)
        self.press(Keys.SHIFT, Keys.UP)
        self.expect("#chips button", ["b 10 to 20 ×"])
        self.press(Keys.ESCAPE)
        self.find_named("axis metrics.loss").send_keys(Keys.DOWN)
        self.expect("#shown", ["6 of 24 trials"])
        self.press(Keys.ESCAPE)
        self.find_named("cell 0 0").send_keys(Keys.DOWN)
        self.press(Keys.ENTER)
        self.expect("#table a", ["6", "7"])
        self.find_named("row 7").send_keys(Keys.ENTER)
        self.expect("dialog[open] h2", ["Trial 7"])
        self.press(Keys.ESCAPE)
        self.expect("dialog[open]", [])

    def test_opens_a_trial_with_its_attempts_and_slowdown(self):
        self.report('[ "$SWEEP_ATTEMPT" = 2 ] || exit 9; for e in $(seq 20); do '
                    'report "$e" 0.5 "\\"seconds\\": $((e > 10 && x == 2 ? 90 : 30))"; done; echo the end',
                    parameters={"x": [1, 2]}, retries=1)
        self.assertIn("3.0×", self.text("#doctor summary"))
        self.assertEqual(len(self.texts("#epoch-times .finding")), 1)
        self.open_trial(1)
        self.expect("dialog .rows td:nth-child(2)", ["failed (exit_code)", "completed"])
        self.assertIn("seconds per epoch 90", self.texts("dialog .legend"))
        self.assertIn("epoch 11", self.text("dialog summary"))
        self.assertTrue(self.text("#log").endswith("the end"))
        self.browser.back()
        self.expect("dialog[open]", [])

    def test_live_page_keeps_the_users_choices(self):
        self.write_sweep("report 1 $x; [ $x -lt 4 ] || await go; report 2 0.$((10 - x))",
                         parameters={"x": [1, 2, 3, 4, 5, 6]})
        self.start_run()
        self.visit(self.serve())
        self.expect("#table a", ["2", "1", "0", "3"])
        self.find("#search").send_keys("x>1")
        self.expect("#table a", ["2", "1", "3"])
        self.find_named("sort trial").click()
        self.find_named("axis params.x").send_keys(Keys.DOWN)
        self.press(Keys.SHIFT, Keys.DOWN)
        self.open_trial(3)
        self.assertIn("running", self.text("dialog"))
        (self.folder / "go").touch()
        self.expect("#best .figure", ["0.4 loss in trial 5"])
        self.assertIn("completed · loss 0.6", self.text("dialog[open]"))
        self.expect("#chips button", ["x 3 to 4 ×", "Clear all"])
        self.expect("#table a", ["2", "3"])
        self.expect("#live", ["● Live"])

    def test_markup_stays_text(self):
        metric = json.dumps(MARKUP + "\x1b[2J").replace('"', '\\"')
        self.report(f"echo '{MARKUP}'; report 1 1 \"{metric}: 2\"", name="<i>{{d3}}", description=MARKUP,
                    parameters={"<b>": [MARKUP, "__proto__"], "__proto__": [1, 2]})
        self.open_trial(0)
        self.expect("h1", ["<i>{{d3}}"])
        for part in ["#subtitle", "#log", "#table tbody", "#heat", "dialog .chips", "#best pre"]:
            self.assertIn(MARKUP, self.text(part))
        self.assertEqual(self.texts("img, h1 i, #table b"), [])

    def test_empty_sweep(self):
        self.write_sweep("report 1 1", parameters={"x": [1]})
        self.sweep("run", "s.yaml")
        with closing(sqlite3.connect(self.folder / "sweeps.db")) as database, database:
            database.execute("UPDATE trial_record SET position = NULL")
        self.sweep("report")
        self.visit((self.folder / "report.html").as_uri())
        self.expect("#best .empty", ["No trial has started yet."])
        self.assertIn("--all includes them", self.text("#counts"))
        self.assert_renders_cleanly()

    def test_one_trial_without_a_named_metric_or_logs(self):
        self.report("echo secret; report 1 0.5", "--no-logs", parameters={"x": 1}, metric=None)
        self.assertIn("ranks by loss", self.text("#best"))
        self.open_trial(0)
        self.assertIn("made without logs", self.text("dialog"))
        self.assertNotIn("secret", self.text("dialog"))
        self.assert_renders_cleanly()

    def test_all_failed(self):
        self.report("echo no such dataset >&2; exit 4", parameters={"x": [1, 2], "y": [1, 2]}, status=1)
        self.assertIn("no such dataset", self.text("#best"))
        self.open_trial(3)
        self.assert_renders_cleanly()

    def test_values_that_are_not_finite_and_conditional_parameters(self):
        self.report("report 1 1e300; report 2 NaN; report 3 $end", status=1, max_failures=0, parameters={
            "end": ["NaN", "Infinity", "-2", "1e-300"], "optimizer": ["sgd", "adam"],
            "momentum": {"values": [0.5, 0.9], "when": {"optimizer": ["sgd"]}}})
        self.expect("#best .figure", ["-2 loss in trial 6"])
        self.assertIn("none", self.texts('[data-keep="axis params.momentum"] text'))
        self.open_trial(0)
        self.assertIn("loss not finite", self.texts("dialog .legend"))
        self.assertEqual(self.texts("[d*=NaN], [transform*=NaN], [cx*=NaN], [y*=NaN]"), [])

    def test_exploded_and_failed_trials_leave_the_rest_readable(self):
        self.report('[ $depth != 100 ] || { echo out of memory; exit 1; }; report 1 2; '
                    '[ $depth$x = 53 ] && report 2 1e9 || report 2 0.$x', status=1,
                    parameters={"depth": [None, 5, 10, 100], "x": [1, 2, 3]})
        self.assertIn("Off the scale, at its edge: 1 trial", self.text("#best-so-far"))
        self.assertIn("0.2", self.texts("#best-so-far text"))
        self.assertIn("3 failed: out of memory", self.text("#counts"))
        self.assertEqual(self.texts("#heat td").count("failed"), 3)
        for terms, trials in [("depth<20 x=1", ["3", "6"]), ("depth=none x=1,2", ["0", "1"]), ("memory x>2", ["11"])]:
            self.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, terms)
            self.expect("#table a", trials)

    def test_forty_parameters_on_a_phone_in_dark_mode(self):
        set_screen(self.browser, 375, 700)
        self.report("report 1 $p7", method="random", run_cap=40,
                    parameters={f"p{i}": {"min": 0.0, "max": 1.0} for i in range(40)})
        self.assertEqual(self.texts("#importance tbody th")[0], "p7")
        self.assertEqual(len(self.texts("#parallel .axis")), 42)
        self.find("#theme").click()
        self.assertIn("16, 19, 23", self.find("body").value_of_css_property("background-color"))
        self.assert_renders_cleanly()

    def test_draws_curves_by_step(self):
        line = r'"@sweep {\"step\": $s, \"loss\": $((x * 9999 / s))}"'
        self.report(f"for s in $(seq 100 100 5000); do echo {line}; done", parameters={"x": [1, 2]})
        self.assertIn("step", self.texts("#curves text"))
        self.assertIn("4000", self.texts("#curves text"))
        self.open_trial(0)
        self.assertIn("step", self.texts("dialog .panels > :first-child text"))
        self.assert_renders_cleanly()

    def test_shows_warnings_about_the_ranking(self):
        self.report("report 1 3; report 2 2; report 1 5; report 2 4", parameters={"x": 1})
        self.assertIn("its epochs start over", self.text("#best .alarm"))

    def test_shows_the_front_and_leaves_infeasible_trials_out(self):
        self.report('report 1 $((x == 3 ? 9 : 9 - x)) "\\"cost\\": $x"', parameters={"x": [1, 2, 3, 4]},
                    metric=["loss", "cost"], constraints=["cost < 4"])
        self.assertEqual(self.texts("#front tbody td:nth-child(-n+3)"), ["1", "7", "2", "0", "8", "1"])
        self.assertIn("7 loss in trial 1", self.text("#best"))
        self.assertIn("1 infeasible", self.text("#counts"))
        self.assertIn("infeasible", self.texts("#table tbody tr")[-1])
        self.assert_renders_cleanly()

    def test_ranks_by_a_measured_objective(self):
        self.report("report 1 $x", parameters={"x": [1, 2]}, metric="seconds", constraints="loss > 1")
        self.assertIn("seconds in trial 1", self.text("#best"))
        self.assert_renders_cleanly()

    def test_says_where_curves_are_thinned(self):
        self.report("for e in $(seq 1500); do report $e $((e == 777 ? 9000 : 1)); done", parameters={"x": 1})
        self.assertIn("Thinned", self.text("#curves"))
        self.open_trial(0)
        self.assertIn("Thinned", self.text("dialog"))
        self.assertIn("1000", self.texts("dialog .panels > :first-child text[text-anchor=end]"))


if __name__ == "__main__":
    unittest.main()
