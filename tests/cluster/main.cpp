#include <gtest/gtest.h>
#include <unistd.h>

#include <vector>

#include "orchestrator/base/environment.h"

// Runs itself again under scripts/with-slurm, which starts a real Slurm and sets $LOGIN_ONLY. CTest starts
// this program once for each test, so every test has its own cluster and may break it.
int main(int argc, char** argv) {
  std::string launcher = SOURCE_FOLDER "/scripts/with-slurm";
  std::vector<char*> command = {launcher.data()};
  command.insert(command.end(), argv, argv + argc + 1);
  ::testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests) || sweep::environment_variable("LOGIN_ONLY")) return RUN_ALL_TESTS();
  return ::execv(launcher.c_str(), command.data());
}
