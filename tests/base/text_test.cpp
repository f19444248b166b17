#include "orchestrator/base/text.h"

#include <gtest/gtest.h>

#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"
#include "orchestrator/base/utf8.h"

namespace sweep {
namespace {

TEST(Text, EditDistanceCountsASwapAsOneEdit) {
  EXPECT_EQ(edit_distance("", ""), 0U);
  EXPECT_EQ(edit_distance("", "abc"), 3U);
  EXPECT_EQ(edit_distance("abc", ""), 3U);
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3U);
  EXPECT_EQ(edit_distance("dropuot", "dropout"), 1U);
  EXPECT_EQ(edit_distance("ca", "abc"), 3U);
}

TEST(Text, SuggestsOnlyCloseWords) {
  const std::vector<std::string> keys = {"parameters", "jobs", "env"};
  EXPECT_EQ(closest("paramters", keys), "parameters");
  EXPECT_EQ(closest("josb", keys), "jobs");
  EXPECT_EQ(closest("Jobs", keys), "jobs");
  EXPECT_EQ(closest("notes", keys), std::nullopt);
}

TEST(Quote, ControlCodesAndInvalidBytesBecomeVisible) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff\u009b\u00e9"), "a\\x1b[2J\\n\\xff\\u009b\u00e9");
  EXPECT_EQ(json_quote("\"\\\x01\xff"), "\"\\\"\\\\\\u0001\uFFFD\"");
}

TEST(Quote, FollowsPythonAndTheShell) {
  EXPECT_EQ(python_quote("it's"), "\"it's\"");
  EXPECT_EQ(python_quote("'\"\\"), R"('\'"\\')");
  EXPECT_EQ(shell_line({"a=1", "", "$(x) 'y'", "\n"}), R"(a=1 '' '$(x) '\''y'\''' $'\n')");
}

TEST(Utf8, RejectsOverlongFormsSurrogatesAndTruncatedCharacters) {
  EXPECT_TRUE(is_valid_utf8("\u00e9\u6216\U0001F600"));
  for (const char* text : {"\xc0\x80", "\xed\xa0\x80", "\xe6\x88", "\x80", "\xf4\x90\x80\x80"})
    EXPECT_FALSE(is_valid_utf8(text));
}

TEST(Units, ParsesDurationsAndSizes) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("1.5 hours"), 5400);
  EXPECT_EQ(parse_duration("250ms"), 0.25);
  for (const char* text : {"", "-1", "nan", "2x", "1h30", "h", "1:30"})
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  EXPECT_EQ(parse_size("4GiB"), std::int64_t{4} << 30);
  EXPECT_EQ(parse_size("1.5 MB"), 1'500'000);
  for (const char* text : {"4", "GiB", "4GiB4", "99999999999TiB"})
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Units, FormatsDurationsSizesAndCounts) {
  EXPECT_EQ(format_duration(0.52), "0.52s");
  EXPECT_EQ(format_duration(59.7), "1m00s");
  EXPECT_EQ(format_duration(7380), "2h03m");
  EXPECT_EQ(format_size(1536 << 20), "1.5 GiB");
  EXPECT_EQ(count_with_noun(14580, "trial"), "14,580 trials");
  EXPECT_EQ(format_number(1234567), "1234567");
  EXPECT_EQ(format_number(NAN), "NaN");
}

}  // namespace
}  // namespace sweep
