#pragma once

#include <gmock/gmock.h>

#include "orchestrator/base/text.h"
#include "orchestrator/config/sweep_file.h"
#include "support/files.h"

namespace sweep::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

inline LoadedSweep load(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return load_sweep({"s.yaml", text, overrides}, Purpose::kPlan);
}

inline std::string error_in(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return error_of([&] { load(text, overrides); });
}

inline std::string warnings_in(const std::string& text) {
  return join(load(text).warnings, "\n");
}

// A sweep file whose only parameter is x, on line 3, with this definition.
inline std::string with_x(const std::string& definition) {
  return "program: echo\nparameters:\n  x: " + definition + "\n";
}

// Each value of the first parameter, as it reaches a command line.
inline std::vector<std::string> arguments_of(const LoadedSweep& sweep) {
  const Choices& choices = sweep.spec.space.parameters().at(0).choices;
  std::vector<std::string> arguments;
  for (std::int64_t i = 0; i < choices.size(); ++i) arguments.push_back(choices.at(i).argument());
  return arguments;
}

}  // namespace sweep::test
