#!/usr/bin/env python3
"""Times trivial Python trials of ten epochs on the cluster of scripts/with-ray, with sweep and with Ray Tune."""

import argparse
import os
import tempfile
from pathlib import Path

from common import HERE, SWEEP, query_number, time_command, use_ray_cluster

JOBS = 4  # the cluster's CPUs
SCRIPT = """import sys
for epoch in range(1, 11):
    print('@sweep {"epoch": %d, "loss": 0.5, "flags": %d}' % (epoch, len(sys.argv)))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials = parser.parse_args().trials
    use_ray_cluster("ray-tune")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "trial.py").write_text(SCRIPT)
        (folder / "s.yaml").write_text(f"program: trial.py\nexecutor: ray\nmetric: loss\njobs: {JOBS}\n"
                                       f"parameters: {{x: {{min: 1, max: {trials}}}}}\n")
        ours = time_command([SWEEP, "run", "s.yaml"], folder)
        if query_number(folder, "SELECT count(*) FROM epochs") != 10 * trials:
            raise SystemExit("not every epoch was stored")
        print(f"sweep     {ours:6.1f} s", flush=True)
        # Tune needs a folder that every node can write.
        tune = time_command(["python3", str(HERE / "ray_tune_trials.py"), str(trials), str(JOBS), os.environ["SHARED"]],
                            folder)
    print(f"Ray Tune  {tune:6.1f} s; sweep takes {ours / tune:.3f} of that")


if __name__ == "__main__":
    main()
