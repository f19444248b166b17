"""The page of `sweep serve`, in a real browser."""

import signal
import unittest
from urllib.parse import urlparse

from browser_case import GRID, GRID_SCRIPT, BrowserCase
from project import eventually
from selenium.webdriver import ActionChains, Keys


class Live(BrowserCase):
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

    def test_a_log_grows_within_an_epoch_and_holds_still_when_scrolled_up(self):
        self.write_sweep("await 1; seq 60; await 2; echo second; await 3; report 1 1", parameters={"x": 1})
        self.start_run()
        self.visit(self.serve() + "#trial=0")
        self.expect("#log", ["It has printed nothing yet."])
        (self.folder / "1").touch()
        self.expect_text("#log", "59\n60")
        self.browser.execute_script("document.getElementById('log').scrollTop = 30")
        for step in "23":
            (self.folder / step).touch()
        self.expect_text("dialog", "completed")
        self.assertEqual((self.find("#log").get_property("scrollTop"), "second" in self.text("#log")), (30, False))
        self.browser.execute_script("document.getElementById('log').scrollTop = 9999")
        self.expect_text("#log", "second")

    def test_new_sweeps_appear_and_a_restart_keeps_each_under_its_own_name(self):
        self.write_sweep("report 1 $x", parameters={"x": 1})
        self.sweep("run", "s.yaml")
        self.visit(self.serve())
        self.server.terminate()
        self.server.wait()
        self.expect_text("#live", "Not updating")
        self.sweep("run", "s.yaml", "--sweep", "b & c/é", "--set", "parameters.x=2")
        self.serve(port=urlparse(self.url).port)
        self.expect("#sweeps option", ["b & c/é", "s"])
        self.expect("#live", ["● Live"])
        self.assertEqual(self.texts("h1, #best .figure"), ["s", "1 loss in trial 0"])
        self.sweep("run", "s.yaml", "--sweep", "third")
        self.expect("#sweeps option", ["third", "b & c/é", "s"])
        self.choose("#sweeps", "b & c/é")
        self.expect("h1, #best .figure", ["b & c/é", "2 loss in trial 0"])

    def test_says_where_it_can_be_seen_that_the_server_is_suspended(self):
        self.write_sweep(GRID_SCRIPT, parameters=GRID)
        self.sweep("run", "s.yaml")
        self.visit(self.serve("--share"))
        self.expect("#live", ["● Live"])
        self.find("footer")
        self.server.send_signal(signal.SIGSTOP)
        self.expect_text("#live", "Not updating")
        self.assertTrue(self.is_on_screen("#live"))
        self.open_trial(0)
        self.assertTrue(self.is_on_screen(".live"))
        self.server.send_signal(signal.SIGCONT)
        self.expect("#live", ["● Live"])
        self.assertIn("token=", self.browser.current_url)

    def test_updates_survive_a_double_click_and_keep_a_tooltip(self):
        self.write_sweep("report 1 1; report 2 1; await 1; report 3 1; await 2; report 4 1; await 3",
                         parameters={"x": 1})
        self.start_run()
        self.visit(self.serve())
        self.expect_text("#counts", "2 epochs")
        ActionChains(self.browser).double_click(self.find_named("sort metrics.loss")).perform()
        (self.folder / "1").touch()
        self.expect_text("#counts", "3 epochs")
        ActionChains(self.browser).move_to_element(self.find("#curves svg")).perform()
        self.expect_text("#tooltip:not([hidden])", "Trial 0")
        (self.folder / "2").touch()
        self.expect_text("#counts", "4 epochs")
        self.assertIn("Trial 0", self.text("#tooltip:not([hidden])"))

    def test_shows_steps_a_running_time_and_a_suspended_sweep(self):
        line = """echo '@sweep {"step": %d, "loss": %d}'"""
        self.write_sweep(f"{line % (1, 5)}; {line % (2, 4)}; await 1; {line % (1000, 3)}; await 2", parameters={"x": 1})
        run = self.start_run()
        self.visit(self.serve())
        times = set()
        self.assertTrue(eventually(lambda: times.update(self.texts("#table [data-time-of]")) or len(times) > 1))
        self.assertNotIn("–", times)
        (self.folder / "1").touch()
        self.expect_text("#curves", "1000")
        run.send_signal(signal.SIGSTOP)
        self.expect_text("#subtitle", "suspended")
        run.send_signal(signal.SIGCONT)
        self.expect_text("#subtitle", "running")


if __name__ == "__main__":
    unittest.main()
