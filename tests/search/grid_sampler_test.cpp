#include "orchestrator/search/grid_sampler.h"

#include <gtest/gtest.h>

namespace sweep {
namespace {

TEST(GridSampler, ProposesEachMissingPointOnceAndInOrder) {
  Space space;
  space.add({"x", Choices({.first = 10, .count = 7})});
  GridSampler sampler(space, {0, 1, 3, 6});
  std::string proposed;
  while (const auto proposal = sampler.next()) proposed += proposal->point[0].value.argument() + " ";
  EXPECT_EQ(proposed, "12 14 15 ");
  EXPECT_FALSE(sampler.next());
}

}  // namespace
}  // namespace sweep
