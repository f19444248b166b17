#include <gtest/gtest.h>
#include <unistd.h>

#include <vector>

#include "orchestrator/base/environment.h"

// Starts itself again beside a real Slurm. CTest runs one test at a time, so each has a cluster of its own to
// break.
int main(int argc, char** argv) {
  std::string launcher = SOURCE_FOLDER "/scripts/with-slurm";
  std::vector<char*> again = {launcher.data()};
  again.insert(again.end(), argv, argv + argc + 1);
  ::testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests) || sweep::environment_variable("LOGIN_ONLY")) return RUN_ALL_TESTS();
  return ::execv(launcher.c_str(), again.data());
}
