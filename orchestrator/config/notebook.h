#pragma once

// Jupyter notebooks as programs. python/cleansweep/_trial/notebook.py reads the same cells, and runs them.

#include <optional>
#include <string>
#include <string_view>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

inline bool is_notebook(std::string_view path) {
  return path.ends_with(".ipynb");
}

// The index in the command of a notebook that Python is given. Another tool, such as papermill, runs its
// notebook by itself.
std::optional<std::size_t> find_notebook_word(const SweepSpec& spec);

// What is left of a notebook without all that Jupyter changes as it saves.
struct Notebook {
  std::string code;     // the cells that run, and nothing else
  std::string copy;     // a notebook that has the same code in cells of the same numbers, and no outputs
  std::string problem;  // why it cannot run and how to fix that, to follow its name; empty if it can
};

Notebook read_notebook(const fs::path& path);

}  // namespace sweep
