#include <gmock/gmock.h>

#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/local/slots.h"
#include "support/project.h"

namespace sweep::test {
namespace {

std::string each_slots(const SlotPlan& plan, const std::string& variable) {
  std::string values;
  for (const Variables& slot : plan.slots)
    values += (slot.contains(variable) ? slot.at(variable) : "unset") + ";";
  return values;
}

std::string devices(int jobs, std::optional<double> gpus) {
  return each_slots(plan_slots({.jobs = jobs, .gpus = gpus}, 8, {"4", "5", "6", "7"}),
                    "CUDA_VISIBLE_DEVICES");
}

using Slots = Project;

TEST_F(Slots, ShareTheCpusUnlessTheUserChose) {
  EXPECT_EQ(each_slots(plan_slots({.jobs = 4}, 8, {}), "OMP_NUM_THREADS"), "2;2;2;2;");
  EXPECT_EQ(plan_slots({.jobs = 9}, 8, {}).threads, 1);
  EXPECT_EQ(plan_slots({.jobs = 4, .threads = 5}, 8, {}).threads, 5);
  EXPECT_EQ(plan_slots({.env = {{"OMP_NUM_THREADS", "3"}}, .jobs = 4}, 8, {}).threads, 3);
}

TEST_F(Slots, DivideTheVisibleGpus) {
  EXPECT_EQ(devices(2, 1), "4;5;");
  EXPECT_EQ(devices(9, 2), "4,5;6,7;");
  EXPECT_EQ(devices(6, 0.5), "4;5;6;7;4;5;");
  EXPECT_EQ(devices(99, 0.34), devices(8, 0.5));
  EXPECT_EQ(devices(1, 0), ";");
  EXPECT_EQ(devices(1, std::nullopt), "unset;");
  EXPECT_THAT(error_of([] { devices(1, 5); }), HasSubstr("no trial fits"));
}

using Provenance = Project;

TEST_F(Provenance, AgreesWithGitInEveryLayout) {
  const auto expect_agreement = [&](const std::string& where) {
    EXPECT_EQ(GitHead(folder_ / where).current(), output_of("git -C " + where + " rev-parse HEAD")) << where;
  };
  output_of("git init -q repo && mkdir repo/deep");
  EXPECT_EQ(GitHead(folder_ / "repo").current(), std::nullopt);
  const std::string commit = " -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m m";
  output_of("git -C repo" + commit);
  expect_agreement("repo/deep");
  output_of("git -C repo worktree add -q ../linked && git -C linked" + commit +
            "2 && git -C repo pack-refs --all");
  expect_agreement("repo");
  expect_agreement("linked");
  output_of("git -C repo checkout -q --detach linked");
  expect_agreement("repo");
}

TEST_F(Provenance, HashFollowsAQuickRewriteOfTheSameSize) {
  FileHash hash(folder_ / "script");
  for (const char* text : {"one", "two"}) {
    folder_.write("script", text);
    EXPECT_EQ(hash.current(), output_of("sha256sum script").substr(0, 64));
  }
}

}  // namespace
}  // namespace sweep::test
