#pragma once

#include <memory>
#include <string>
#include <vector>

#include "orchestrator/config/macros.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// A file to write before an attempt starts.
struct GeneratedFile {
  fs::path path;
  std::string text;
};

// What an attempt is given so that its script can find its parameters.
struct ScriptInputs {
  MacroValues macros;  // for the sweep file's `command` and `env`
  Variables variables;
  std::vector<GeneratedFile> files;
};

// One way in which parameters reach a script: as flags, in a file, as Python globals. It does no I/O.
class ParameterDelivery {
 public:
  virtual ~ParameterDelivery() = default;

  // `folder` is the trial's. A macro's callback may refer to `inputs`, which outlives the expansion of the
  // command.
  virtual void deliver(const Point& point, const fs::path& folder, ScriptInputs& inputs) const = 0;
};

// The ways that apply to this sweep, which must outlive them.
std::vector<std::unique_ptr<ParameterDelivery>> make_parameter_deliveries(const LoadedSweep& sweep);

}  // namespace sweep
