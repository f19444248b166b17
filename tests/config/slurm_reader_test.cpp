#include "config/loading.h"

namespace sweep::test {
namespace {

std::string with_slurm(const std::string& settings) {
  return with_x("[1, 2]") + "executor: slurm\nslurm: " + settings + "\n";
}

TEST(SlurmKeys, TimeIsReadAsSbatchReadsItOrAsADuration) {
  for (const auto& [text, seconds] : std::map<std::string, Seconds>{{"240", 14400},
                                                                    {"1:30", 90},
                                                                    {"04:00:00", 14400},
                                                                    {"1-12", 129600},
                                                                    {"1-0:30", 88200},
                                                                    {"2-00:00:05", 172805},
                                                                    {"1h30m", 5400}}) {
    EXPECT_EQ(load(with_slurm("{time: '" + text + "'}")).spec.slurm->time, seconds) << text;
  }
}

TEST(SlurmKeys, OptionsAreWords) {
  EXPECT_THAT(load(with_slurm("{options: [--qos long, \"--comment='a b'\"]}")).spec.slurm->options,
              ElementsAre("--qos", "long", "--comment=a b"));
}

TEST(SlurmKeys, WrongOnesNameTheLineAndTheFix) {
  for (const auto& [settings, hint] :
       std::map<std::string, std::string>{{"gpu", "a map, such as"},
                                          {"{time: 0}", "such as 4h"},
                                          {"{time: 1.5}", "such as 4h"},
                                          {"{time: '1:2:3:4'}", "such as 4h"},
                                          {"{poll: 0.1s}", "from 1s to 1h"},
                                          {"{mode: array}", "steps"},
                                          {"{partion: gpu}", "did you mean 'partition'"},
                                          {"{qos: long}", "go under 'options'"},
                                          {"{options: {qos: long}}", "as in [--qos=long"},
                                          {"{options: --output=x}", "leave it out"},
                                          {"{options: --job=mine}", "leave it out"},
                                          {"{options: -Jname}", "leave it out"}}) {
    EXPECT_THAT(error_in(with_slurm(settings)), AllOf(StartsWith("s.yaml:5:"), HasSubstr(hint))) << settings;
  }
  EXPECT_THAT(error_in(with_slurm("{}") + "gpus: 0.5"), HasSubstr("whole GPUs"));
}

}  // namespace
}  // namespace sweep::test
