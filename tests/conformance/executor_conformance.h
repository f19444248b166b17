#pragma once

#include "support/project.h"

namespace sweep::test {

struct ExecutorUnderTest {
  std::string name;
  std::string settings;  // for the sweep file
  std::string wrapper;   // around `sweep`
  bool is_warm = false;

  friend void PrintTo(const ExecutorUnderTest& executor, std::ostream* out) { *out << executor.name; }
};

// What a user may count on, wherever trials run.
class ExecutorConformance : public Project, public ::testing::WithParamInterface<ExecutorUnderTest> {
 protected:
  // The script is Python. It has its first parameter in `x`, and report(epoch, loss), mark(file) and
  // wait(file).
  void write_python_sweep(const std::string& settings, const std::string& script);
  std::string run_line() const { return GetParam().wrapper + " sweep run s.yaml"; }
};

}  // namespace sweep::test
