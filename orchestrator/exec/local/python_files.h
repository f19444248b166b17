#pragma once

#include "orchestrator/base/file.h"

namespace sweep {

// The code under python/ is built into `sweep` and written out when needed, so it works with any interpreter
// and nothing has to be installed. python/entry/README.md says how it is loaded.
//
// The files go in a subfolder of `folder` that is named after their contents. A release therefore never
// changes the files of another one, from which Slurm jobs may still be running.
struct PythonFiles {
  fs::path folder;

  // The script that runs a user's script with its parameters injected.
  fs::path launcher() const;
  // The script that preloads modules and forks trials.
  fs::path trial_template() const;
  // The script that checks a user's script, or drafts a sweep file from it.
  fs::path inspector() const;
  // The script that connects `sweep` to a Ray cluster.
  fs::path ray_driver() const;
  // The folder to put on a trial's PYTHONPATH. It makes `cleansweep` importable, and no other name.
  fs::path helper_folder() const;
  // The folder for PYTHONPATH that installs the hooks of `capture` when Python starts.
  fs::path startup_folder() const;

  // Writes the files that are missing or damaged. Several processes or nodes may call it at once, because
  // each file appears whole. Throws EnvironmentError.
  void write() const;
};

}  // namespace sweep
