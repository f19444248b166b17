#pragma once

#include "support/project.h"

namespace sweep::test {

// One way of running trials, and how a test selects it.
struct ExecutorUnderTest {
  std::string name;
  std::string settings;  // lines to add to the sweep file
  std::string wrapper;   // a command to put before `sweep`, such as salloc
  bool is_warm = false;  // whether trials are forked from a process that has preloaded modules

  friend void PrintTo(const ExecutorUnderTest& executor, std::ostream* out) { *out << executor.name; }
};

// The behaviour that every executor must have. Each executor instantiates this suite.
class ExecutorConformance : public Project, public ::testing::WithParamInterface<ExecutorUnderTest> {
 protected:
  // Writes s.yaml and its Python script. The script has the first parameter's value in `x`, the attempt's
  // number in `attempt`, and these functions:
  //   report(epoch, loss)    prints a metric line
  //   append(file, line)     adds a line to the file
  //   wait(file)             returns once the file exists
  void write_python_sweep(const std::string& settings, const std::string& script);
  std::string run_command() const { return GetParam().wrapper + " sweep run s.yaml"; }
};

}  // namespace sweep::test
