#pragma once

#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {

// The fixture for tests of real libraries that would reach for a network. It copies a folder of
// tests/frameworks.
class Offline : public Project {
 protected:
  explicit Offline(std::string scripts) : scripts_(std::move(scripts)) {}

  void SetUp() override {
    const auto prefix = environment_variable("CLEANSWEEP_FRAMEWORKS");
    if (!prefix) GTEST_SKIP() << "W&B, MLflow and the others are swept by scripts/test --all";
    if (sh(offline("true")).status != 0) GTEST_SKIP() << "these libraries run only in a network namespace";
    variables_["PATH"] = *prefix + "/bin:" + variables_["PATH"];
    variables_["HF_HUB_OFFLINE"] = "1";
    variables_["WANDB_ERROR_REPORTING"] = "false";
    variables_["HOME"] = folder_.path();
    ASSERT_EQ(sh("cp -r " SOURCE_FOLDER "/tests/frameworks/" + scripts_ + "/* .").status, 0);
  }

  static std::string offline(const std::string& line) {
    return "unshare --map-root-user --net sh -c " + shell_word("ip link set lo up && " + line);
  }

 private:
  std::string scripts_;
};

}  // namespace sweep::test
