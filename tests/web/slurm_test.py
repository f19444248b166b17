"""The live page of a sweep on a real Slurm cluster. scripts/with-slurm runs this."""

import unittest

from browser_case import BrowserCase


class OnSlurm(BrowserCase):
    def test_follows_jobs_from_the_queue_to_their_results(self):
        self.write_sweep("""echo "started on $SLURMD_NODENAME"; report 1 9; await 1; echo later; await 2
                            [ $x != 2 ] || { echo 'ValueError: two' >&2; echo 'wandb: Synced' >&2; exit 1; }
                            report 2 $x""", parameters={"x": [1, 2, 3]}, executor="slurm", jobs=3, threads=2,
                         slurm={"poll": "1s"})
        run = self.start_run()
        self.visit(self.serve())
        self.expect_text("#counts", "2 running1 queued")
        self.open_trial(0)
        self.expect_text("#log", "started on n")
        (self.folder / "1").touch()
        self.expect_text("#log", "later")
        (self.folder / "2").touch()
        self.assertEqual(run.wait(), 1)
        self.expect_text("#counts", "2 completed1 failed1 failed: ValueError: two")
        self.expect("#best .figure", ["1 loss in trial 0"])


if __name__ == "__main__":
    unittest.main()
