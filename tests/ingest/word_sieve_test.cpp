#include "orchestrator/ingest/word_sieve.h"

#include <gtest/gtest.h>

namespace sweep::test {
namespace {

TEST(WordSieve, FindsWholeWordsInAnyCase) {
  WordSieve sieve;
  sieve.add("val_perplexity2");
  sieve.add("acc");
  for (const char* text : {"acc", "Val/ACC=3", "top1acc", "é acc é", "Perplexity 3"})
    EXPECT_TRUE(sieve.passes(text)) << text;
  for (const char* text : {"", "val", "access", "bacc", "a cc", "@[`{"})
    EXPECT_FALSE(sieve.passes(text)) << text;
}

TEST(WordSieve, PassesAllWhenANameHasNoLetterThatItKnows) {
  WordSieve sieve;
  sieve.add("损失");
  EXPECT_TRUE(sieve.passes("损失: 0.5"));
}

}  // namespace
}  // namespace sweep::test
