"""The report, in a real browser."""

import base64
import json
import sqlite3
import subprocess
import unittest
import zlib
from contextlib import closing

from browser_case import GRID, GRID_SCRIPT, BrowserCase, set_screen
from selenium.webdriver import ActionChains, Keys

MARKUP = "</script><img src=x onerror=alert(1)>{{data}}<!--"


class Page(BrowserCase):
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
        self.assert_renders_cleanly()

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

    def test_markup_stays_text(self):
        metric = json.dumps(MARKUP + "\x1b[2J").replace('"', '\\"')
        self.report(f"echo '{MARKUP}'; report 1 1 \"{metric}: 2\"", name="<i>{{d3}}", description=MARKUP,
                    parameters={"<b>": [MARKUP, "__proto__"], "__proto__": [1, 2]})
        self.sweep("note", "0", MARKUP)
        self.sweep("report")
        self.visit(self.url + "#compare=0,3&search=" + MARKUP)
        self.expect_text("#search-message", "</script>")
        self.open_trial(0)
        self.expect("h1", ["<i>{{d3}}"])
        for part in ["#subtitle", "#log", "#table tbody", "#heat", "dialog .chips", "#best pre", "#compare",
                     "dialog .user-note"]:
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
            self.type_filter(terms)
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

    def test_shows_the_replicated_leaders_and_a_confirmed_slowdown(self):
        self.write_sweep("report 1 $x.$((SWEEP_SEED % 1000)) '\"seconds\": 2'", parameters={"x": [1, 5, 9]})
        for command in ["run s.yaml", "replicate", "doctor --confirm 0", "report"]:
            self.sweep(*command.split())
        self.visit((self.folder / "report.html").as_uri())
        self.assertIn("Clear: on new seeds, trial 0", self.text("#replication"))
        self.assertEqual(self.texts("#replication td:nth-child(2)"), ["best", "worse", "worse"])
        self.open_trial(0)
        self.assertIn("Run again alone", self.text("dialog"))
        self.assert_renders_cleanly()

    def test_says_where_each_figure_came_from(self):
        self.report("echo epoch 1 loss: 3; echo epoch 2 loss: $x", parameters={"x": [1, 2]})
        self.assertIn("loss is read from printed text", self.text("#best"))
        self.open_trial(1)
        self.assertIn("loss is read from printed text", self.text("dialog"))

    def test_a_failure_is_named_grouped_and_found_by_its_error(self):
        self.report("""report 1 $((x == 1 ? 9000 : x)); [ $x -lt 3 ] || exit 0
                       printf 'Traceback (most recent call last):\\n  File "t.py"\\nValueError: bad %s\\n' $x >&2
                       echo 'wandb: Synced 5 files' >&2; exit 1""", parameters={"x": [1, 2, 3, 4]}, status=1)
        self.assertIn("2 failed: ValueError: bad 1", self.text("#counts"))
        self.assertIn("error", self.texts("#table th"))
        self.assertIn("by rank: 43.", self.text("#parallel .note"))  # from 4 to 3, with the ramp between
        self.assertNotIn("9000", self.texts("#parallel text"))
        self.type_filter("valueerror")
        self.assertEqual(sorted(self.texts("#table a")), ["0", "1"])
        set_screen(self.browser, 375, 700)
        self.visit(self.url + "#trial=1")
        self.expect("dialog .error", ["ValueError: bad 2"])
        self.assertTrue(self.is_on_screen("dialog .error"))

    def test_without_logs_failures_are_grouped_by_exit_status(self):
        self.report("echo ValueError: secret >&2; exit $x", "--no-logs", parameters={"x": [1, 3]}, status=1)
        self.assertRegex(self.text("#counts"), "1 failed: it exited with status 1.*1 failed: it exited with status 3")
        self.assertNotIn(b"secret", zlib.decompress(base64.b64decode(self.text("#data")), -zlib.MAX_WBITS))

    def test_its_rerun_command_works_from_any_folder(self):
        self.report("echo ran $x; report 1 $x", parameters={"x": [1, 2]}, name="it's mine")
        command = self.text("#best .note code").replace("sweep", '"$SWEEP"', 1)
        self.assertIn("ran 1", subprocess.run(command, shell=True, cwd="/", capture_output=True, text=True).stdout)


if __name__ == "__main__":
    unittest.main()
