#include "orchestrator/ingest/keyword_filter.h"

#include <gtest/gtest.h>

namespace sweep::test {
namespace {

TEST(KeywordFilter, FindsWholeWordsInAnyCase) {
  KeywordFilter filter;
  filter.add("val_perplexity2");
  filter.add("acc");
  for (const char* text : {"acc", "Val/ACC=3", "top1acc", "é acc é", "Perplexity 3"})
    EXPECT_TRUE(filter.matches(text)) << text;
  for (const char* text : {"", "val", "access", "bacc", "a cc", "@[`{"})
    EXPECT_FALSE(filter.matches(text)) << text;
}

TEST(KeywordFilter, MatchesEverythingWhenANameHasNoAsciiLetter) {
  KeywordFilter filter;
  filter.add("损失");
  EXPECT_TRUE(filter.matches("损失: 0.5"));
}

}  // namespace
}  // namespace sweep::test
