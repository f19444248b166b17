#include "orchestrator/exec/local/parameter_delivery.h"

namespace sweep {
namespace {

// ${args}, ${units} and the other macros that put values into the command or into `env`.
class MacroDelivery : public ParameterDelivery {
 public:
  explicit MacroDelivery(const Space& space) : space_(space), names_(space.names()) {}

  void deliver(const Point& point, const fs::path&, ScriptInputs& inputs) const override {
    inputs.macros.point = point;
    inputs.macros.flat_point = space_.flatten(point);
    inputs.macros.parameters = names_;
  }

 private:
  const Space& space_;
  std::vector<std::string> names_;
};

// The helper module, the launcher and the hook that fills `wandb.config` read SWEEP_PARAMS.
class EnvironmentDelivery : public ParameterDelivery {
 public:
  void deliver(const Point& point, const fs::path&, ScriptInputs& inputs) const override {
    inputs.variables["SWEEP_PARAMS"] = Value(point).json();
  }
};

// ${args_json_file}. The file is written only if the macro is used.
class JsonFileDelivery : public ParameterDelivery {
 public:
  void deliver(const Point& point, const fs::path& folder, ScriptInputs& inputs) const override {
    inputs.macros.args_json_file = [&] {
      return inputs.files.emplace_back(GeneratedFile{folder / "params.json", Value(point).json() + "\n"})
          .path.string();
    };
  }
};

// `config_file`: the trial gets a copy with its values. A hook gives it to a script that opens the original.
class ConfigFileDelivery : public ParameterDelivery {
 public:
  explicit ConfigFileDelivery(const SweepSpec& spec) : space_(spec.space), file_(*spec.config_file) {}

  void deliver(const Point& point, const fs::path& folder, ScriptInputs& inputs) const override {
    const fs::path copy = folder / file_.path.filename();
    inputs.files.push_back({copy, file_.document->text_with(space_.flatten(point))});
    inputs.variables["SWEEP_CONFIG_FILE"] = inputs.macros.config_file = copy;
    inputs.variables["SWEEP_CONFIG_ORIGINAL"] = file_.path;
  }

 private:
  const Space& space_;
  const ConfigFile& file_;
};

// `inject: globals`: our launcher runs the script, with its own values replaced.
class GlobalsDelivery : public ParameterDelivery {
 public:
  explicit GlobalsDelivery(const LoadedSweep& sweep) {
    std::vector<std::string> names;
    for (const Parameter& parameter : sweep.spec.space.parameters()) names.push_back(parameter.name);
    variables_ = {{"SWEEP_INJECTED_SCRIPT", sweep.program.script.value_or("")},
                  {"SWEEP_INJECTED_NAMES", Value(names).json()}};
  }

  void deliver(const Point&, const fs::path&, ScriptInputs& inputs) const override {
    inputs.variables.insert(variables_.begin(), variables_.end());
  }

 private:
  Variables variables_;
};

}  // namespace

std::vector<std::unique_ptr<ParameterDelivery>> make_parameter_deliveries(const LoadedSweep& sweep) {
  std::vector<std::unique_ptr<ParameterDelivery>> deliveries;
  deliveries.push_back(std::make_unique<MacroDelivery>(sweep.spec.space));
  deliveries.push_back(std::make_unique<EnvironmentDelivery>());
  deliveries.push_back(std::make_unique<JsonFileDelivery>());
  if (sweep.spec.config_file) deliveries.push_back(std::make_unique<ConfigFileDelivery>(sweep.spec));
  if (sweep.spec.injects_globals) deliveries.push_back(std::make_unique<GlobalsDelivery>(sweep));
  return deliveries;
}

}  // namespace sweep
