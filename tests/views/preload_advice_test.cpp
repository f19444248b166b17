#include "orchestrator/views/preload_advice.h"

#include <gmock/gmock.h>

namespace sweep {
namespace {

Exit exit_with_startup(Seconds startup, Seconds total) {
  return {.seconds = total, .likely_startup = startup};
}

bool advises_on_second_trial(PreloadAdvice advice, const Exit& exit) {
  advice.add_completed(exit);
  return advice.add_completed(exit).has_value();
}

TEST(PreloadAdvice, SkipsTheFirstTrialAndIsGivenOnce) {
  PreloadAdvice advice({"tensorflow", "keras"});
  const Exit slow_start = exit_with_startup(3, 4);
  EXPECT_EQ(advice.add_completed(slow_start), std::nullopt);
  EXPECT_THAT(advice.add_completed(slow_start).value_or(""),
              ::testing::AllOf(::testing::HasSubstr("3.00s"), ::testing::HasSubstr("4.00s"),
                               ::testing::EndsWith("preload: [tensorflow, keras]")));
  EXPECT_EQ(advice.add_completed(slow_start), std::nullopt);
}

TEST(PreloadAdvice, NeedsHalfASecondOfStartupThatIsAQuarterOfTheTrial) {
  const PreloadAdvice advice({"torch"});
  EXPECT_TRUE(advises_on_second_trial(advice, exit_with_startup(0.5, 2)));
  EXPECT_FALSE(advises_on_second_trial(advice, exit_with_startup(0.49, 0.5)));
  EXPECT_FALSE(advises_on_second_trial(advice, exit_with_startup(10, 41)));
}

TEST(PreloadAdvice, NeedsAModuleToPreload) {
  EXPECT_FALSE(advises_on_second_trial(PreloadAdvice({}), exit_with_startup(3, 4)));
}

}  // namespace
}  // namespace sweep
