#pragma once

// The Python files beside this one, and the helper module, are built into `sweep` and written out when
// needed. So they work with any interpreter, with nothing installed there.

#include "orchestrator/base/file.h"

namespace sweep {

struct PythonFiles {
  fs::path folder;

  fs::path launcher() const { return folder / "sweep_launch.py"; }
  fs::path trial_template() const { return folder / "sweep_template.py"; }

  // Holds the helper module and nothing else, since it goes on every trial's PYTHONPATH.
  fs::path helper_folder() const { return folder / "helper"; }

  // Throws EnvironmentError.
  void write() const;
};

}  // namespace sweep
