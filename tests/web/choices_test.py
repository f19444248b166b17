"""What the user chooses on the page: the metric, filters, trials to compare, and the address that holds them."""

import unittest

from browser_case import GRID, GRID_SCRIPT, IS_FIREFOX, BrowserCase, set_screen
from project import eventually
from selenium.webdriver import ActionChains, Keys


class Choices(BrowserCase):
    def test_importance_and_the_heat_map_follow_the_metric(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        self.assertEqual(self.find("#heat-rows").get_attribute("value"), "params.a")
        self.choose("#metric", "metrics.accuracy")
        self.assertEqual(self.texts("#importance tr:first-child > :nth-child(-n+2)"),
                         ["parameter", "for accuracy", "b", "100%"])
        self.assertEqual(self.find("#heat-rows").get_attribute("value"), "params.b")
        is_cut = "return [...document.querySelectorAll('.shares td')].some((td) => td.scrollWidth > td.clientWidth)"
        self.assertFalse(self.browser.execute_script(is_cut))

    def test_the_direction_is_shown_and_can_be_switched(self):
        self.report('report 1 1 "\\"spearman\\": 0.$x"', parameters={"x": [1, 2, 3]})
        self.choose("#metric", "metrics.spearman")
        self.expect("#goal :checked", ["lowest (a guess)"])
        self.choose("#goal", "maximize")
        self.expect("#table a", ["2", "1", "0"])
        self.expect("#best-so-far .legend a", ["0", "1", "2"])

    def test_a_filter_gives_the_rows_meant_or_says_what_it_cannot_read(self):
        self.report("report 1 0.$units", parameters={"units": [32, 64, 128, 256, 512], "act": ["re lu", "tanh"],
                                                     "epochs": 9, "batch": 8})
        everything = list(range(10))
        for text, trials in [
                ("units=64, 128", [2, 3, 4, 5]), ("units>=64,units<=128", [2, 3, 4, 5]),
                ("64<units<=256", [4, 5, 6, 7]),
                ("units == 64 && act=tanh", [3]), ("units=32 or (units>256 and not tanh)", [0, 1, 8]),
                ("UNITS in (32, 512), act!='re lu'", [1, 9]), ("128 ≥ units loss>0.3", [0, 1, 2, 3]),
                ("memory<14GiB batch=8", everything), ("memory < 14 KiB", []), ("time<1h params.epochs=9", everything)]:
            self.type_filter(text)
            shown = sorted(map(int, self.texts("#table a")))
            self.assertEqual((shown, self.text("#search-message")), (trials, ""), text)
        for text, term, message in [
                ("act=tanh untis>64", "untis", "did you mean units?"), ("units=64 128", "64 128", "put a comma"),
                ("units=64 or 3", "64 or 3", "put a comma"),
                ("loss<0,5", "0,5", "a point for decimals"), ("units>", ">", "a value must follow"),
                ("units<14MiB", "14MiB", "must be a number"), ("act>3", "act", "holds text"),
                ("epochs=9", "epochs", "trial.epochs or params.epochs"), ("(units=64", "64", '")" is missing'),
                ("units is 64", "is", "write name=none"), ("act=tanh,sigmod", "", "No trial has act=sigmod")]:
            self.type_filter(text)
            self.assertEqual(self.text("#search-message mark"), term)
            self.assertIn(message, self.text("#search-message"))

    def test_compares_any_trials_and_a_link_restores_the_view(self):
        script = "report 1 9; report 2 $x; [ $x != 2 ] || exit 5; [ $x != 9 ] || { report 3 9; await never; }"
        self.write_sweep(script, parameters={"x": [1], "y": [7]})
        self.sweep("run", "s.yaml")
        self.report(script + "\n# edited", parameters={"x": [1, 2, 9, 3], "y": [7]}, status=1,
                    early_terminate={"type": "patience", "patience": 2})
        for trial in [2, 0, 1]:
            self.find_named(f"row tick {trial}").click()
        self.assertEqual(self.texts("dialog[open]"), [])
        self.type_filter("x>2")
        self.find_named("axis params.x").send_keys(Keys.DOWN)
        self.find_named("sort trial").click()
        self.choose("#compare-options [name=smoothing]", "0.6")
        self.find("#theme").click()
        shown = self.text("main"), self.find("html").get_attribute("class")
        self.visit(self.browser.current_url)
        self.assertTrue(eventually(lambda: self.is_on_screen("#compare .chart")))
        self.assertEqual((self.text("main"), self.find("html").get_attribute("class")), shown)
        self.assertEqual(self.find("#search").get_attribute("value"), "x>2")
        self.assertEqual(self.texts("#compare .legend span"), ["trial 2 (pruned)", "trial 0", "trial 1 (failed)"])
        colours = "return [...document.querySelectorAll(arguments[0])].map((line) => line.getAttribute('stroke'))"
        keys = self.browser.execute_script(colours, "#compare .legend path")
        self.assertEqual((len(set(keys)), self.browser.execute_script(colours, "#compare .chart path")[:3]), (3, keys))
        self.assertEqual(self.texts("#compare th[scope=row]")[:4], ["x", "trial.sh", "state", "error"])
        self.assert_renders_cleanly()

    def test_back_leaves_and_a_wrong_address_is_explained(self):
        self.report(GRID_SCRIPT, parameters=GRID)
        self.choose("#metric", "metrics.accuracy")
        for trial in [4, 5]:
            self.open_trial(trial)
            self.find_named(f"own tick {trial}").click()
            if trial == 5:
                self.browser.refresh()
                self.expect("dialog[open] h2", ["Trial 5"])
            self.find_named("close").click()
            self.assertTrue(eventually(lambda: "trial=" not in self.browser.current_url))
        self.assertTrue(eventually(lambda: self.browser.current_url.endswith("#compare=4,5&metric=metrics.accuracy")))
        self.browser.back()
        self.assertTrue(eventually(lambda: self.browser.current_url == "about:blank"))
        self.visit(self.url + "#trial=999&filters=[[")
        self.assertRegex(self.text("#address-notice"), "has no trial 999.*cannot be read")
        self.assertTrue(self.is_on_screen("#address-notice"))

    def test_curves_by_step_or_time_smoothed_and_on_a_log_scale(self):
        self.report('for e in 1 2 3 4; do '
                    'report $e $((e == 4 ? 0 : 10 * e)) "\\"step\\": ${e}00, \\"seconds\\": 600"; done',
                    parameters={"x": 1})
        for axis, tick in [("step", "400"), ("time", "40 min"), ("epoch", "4")]:
            self.choose("#curves-options [name=axis]", axis)
            self.assertIn(tick, self.texts("#curves text[text-anchor=middle]"))
        self.find("#curves-options [name=scale]").click()
        self.assertRegex(self.text("#curves"), r"loss \(log scale\).*leaves out values of 0 or less")
        self.choose("#curves-options [name=smoothing]", "0.9")
        self.assertIn("loss, smoothed", self.text("#curves"))
        self.assertNotIn("leaves out", self.text("#curves"))
        self.assert_renders_cleanly()

    def test_a_curve_opens_between_its_epochs_and_ctrl_click_opens_only_a_tab(self):
        self.report("report 1 1; report 2 1", parameters={"x": 1})
        ActionChains(self.browser).move_to_element(self.find("#curves svg")).click().perform()
        self.expect("dialog[open] h2", ["Trial 0"])
        self.press(Keys.ESCAPE)
        self.assertTrue(eventually(lambda: "trial=" not in self.browser.current_url))
        page = self.browser.current_window_handle
        ActionChains(self.browser).key_down(Keys.CONTROL).click(self.find_named("row 0")).key_up(Keys.CONTROL).perform()
        self.assertTrue(eventually(lambda: len(self.browser.window_handles) == 2))
        self.assertEqual(self.texts("dialog[open]"), [])
        self.browser.switch_to.window(next(tab for tab in self.browser.window_handles if tab != page))
        self.expect("dialog[open] h2", ["Trial 0"])
        self.browser.close()
        self.browser.switch_to.window(page)

    @unittest.skipIf(IS_FIREFOX, "only Chromium's driver can scroll by touch")
    def test_a_swipe_over_an_axis_scrolls(self):
        set_screen(self.browser, 375, 700)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.setTouchEmulationEnabled", {"enabled": False})
        self.report(GRID_SCRIPT, parameters=GRID)
        x, y, top = self.browser.execute_script(
            "const {x, y} = arguments[0].getBoundingClientRect(); return [x + 20, y + 200, scrollY]",
            self.find('[data-keep="axis params.a"] .overlay'))
        for kind, rise in [("touchStart", 0), ("touchMove", 50), ("touchMove", 100), ("touchMove", 150),
                           ("touchEnd", 0)]:
            points = [] if kind == "touchEnd" else [{"x": x, "y": y - rise}]
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.assertTrue(eventually(lambda: self.browser.execute_script("return scrollY") > top))
        self.assertEqual(self.texts("#chips button"), [])


if __name__ == "__main__":
    unittest.main()
