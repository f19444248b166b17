#include <gmock/gmock.h>

#include "orchestrator/base/error.h"
#include "orchestrator/config/sweep_file.h"

namespace sweep::test {
namespace {

std::string ray_settings_error(const std::string& settings) {
  try {
    load_sweep({"s.yaml", "program: echo\nparameters: {x: 1}\nexecutor: ray\nray: " + settings},
               Purpose::kPlan);
    return "";
  } catch (const std::exception& error) {
    return describe_error(error);
  }
}

TEST(RaySettings, AMistakeIsNamedWithItsLineAndItsMend) {
  using ::testing::ContainsRegex;
  EXPECT_EQ(ray_settings_error("{resources: {disk: 0.5}, runtime_env: {a_plugin: 1, env_vars: {N: 3}}}"), "");
  EXPECT_THAT(ray_settings_error("{num_gpus: 1}"), ContainsRegex("s.yaml:4:.*'gpus' are top-level keys"));
  EXPECT_THAT(ray_settings_error("{resources: {GPU: 1}}"), ContainsRegex("s.yaml:4:.*top-level key 'gpus'"));
  EXPECT_THAT(ray_settings_error("{resources: {disk: 1.5}}"), ContainsRegex("s.yaml:4:.*whole number"));
  EXPECT_THAT(ray_settings_error("{runtime_env: {pipp: [torch]}}"),
              ContainsRegex("s.yaml:4:.*did you mean 'pip'"));
}

}  // namespace
}  // namespace sweep::test
