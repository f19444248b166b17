#include <gtest/gtest.h>
#include <unistd.h>

#include <iostream>
#include <vector>

#include "orchestrator/base/environment.h"

// Runs itself again under scripts/with-slurm or scripts/with-ray, which start a real cluster and set
// $CLUSTER. CTest starts this program once for each of Slurm's tests, so each has its own cluster. Ray takes
// long to start, so its tests share one, and leave it as they found it.
int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  std::vector<char*> command(argv, argv + argc + 1);
  ::testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests) || sweep::environment_variable("CLUSTER")) return RUN_ALL_TESTS();
  const bool is_for_ray = GTEST_FLAG_GET(filter).starts_with("OnRay");
  if (is_for_ray && !sweep::environment_variable("CLEANSWEEP_FRAMEWORKS")) {
    std::cout << "SKIPPED: this needs environments from conda-forge, which scripts/test --all makes\n";
    return kSkipped;
  }
  std::string launcher = is_for_ray ? SOURCE_FOLDER "/scripts/with-ray" : SOURCE_FOLDER "/scripts/with-slurm";
  command.insert(command.begin(), launcher.data());
  return ::execv(launcher.c_str(), command.data());
}
