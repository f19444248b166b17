#include "orchestrator/exec/local/parameter_delivery.h"

namespace sweep {
namespace {

// ${args}, ${units} and the other macros that put values into the command or into `env`.
class MacroDelivery : public ParameterDelivery {
 public:
  explicit MacroDelivery(const Space& space)
      : names_(space.constraints().is_empty() ? std::vector<std::string>() : space.names()) {}

  void deliver(const Point& point, const fs::path&, ScriptInputs& inputs) const override {
    inputs.macros.point = point;
    inputs.macros.parameters = names_;
  }

 private:
  std::vector<std::string> names_;  // needed only if `when` can leave some out of a point
};

// The helper module and the launcher read SWEEP_PARAMS.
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

// `inject: globals`: our launcher runs the script, with its constants and loops replaced.
class GlobalsDelivery : public ParameterDelivery {
 public:
  explicit GlobalsDelivery(const PythonFiles& python) : launcher_(python.launcher()) {}

  void deliver(const Point&, const fs::path&, ScriptInputs& inputs) const override {
    inputs.wrapper.push_back(launcher_);
  }

 private:
  std::string launcher_;
};

}  // namespace

std::vector<std::unique_ptr<ParameterDelivery>> make_parameter_deliveries(const SweepSpec& spec,
                                                                          const PythonFiles& python) {
  std::vector<std::unique_ptr<ParameterDelivery>> deliveries;
  deliveries.push_back(std::make_unique<MacroDelivery>(spec.space));
  deliveries.push_back(std::make_unique<EnvironmentDelivery>());
  deliveries.push_back(std::make_unique<JsonFileDelivery>());
  if (spec.injects_globals) deliveries.push_back(std::make_unique<GlobalsDelivery>(python));
  return deliveries;
}

}  // namespace sweep
