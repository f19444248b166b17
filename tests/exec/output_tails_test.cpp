#include "orchestrator/exec/local/output_tails.h"

#include <gtest/gtest.h>

namespace sweep {
namespace {

std::string error_after_reports_at(const std::vector<Seconds>& times) {
  OutputTails tails;
  tails.add("KeyError: 'optional'\n", true);
  for (const Seconds time : times) tails.note_progress(time);
  tails.add("the data ran out\n", true);
  Exit exit{.code = 1};
  tails.describe(exit);
  return exit.printed_error;
}

TEST(OutputTails, ForgetAnErrorOnceTrainingHasGoneOn) {
  EXPECT_EQ(error_after_reports_at({5, 5.1, 5.2}), "KeyError: 'optional'");
  EXPECT_EQ(error_after_reports_at({5, 7}), "the data ran out");
}

}  // namespace
}  // namespace sweep
