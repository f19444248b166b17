#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "orchestrator/views/table.h"
#include "orchestrator/views/terminal.h"
#include "orchestrator/views/time_left.h"

namespace sweep {
namespace {

std::string format_rows(const std::vector<Fields>& rows, Format format) {
  char* buffer = nullptr;
  std::size_t size = 0;
  std::FILE* out = ::open_memstream(&buffer, &size);
  write_rows(rows, format, out);
  std::fclose(out);
  std::string text(buffer, size);
  std::free(buffer);
  return text;
}

TEST(Table, AlignsByDisplayWidth) {
  EXPECT_EQ(
      format_rows({{{"name", "\u6216\u6216"}, {"n", 0.123456789}}, {{"name", "\x1b[2J"}, {"n", Value()}}},
                  Format::kTable),
      "name            n\n"
      "\u6216\u6216     0.123457\n"
      "\\x1b[2J         -\n");
}

TEST(Csv, EscapesFormulasAndKeepsFullPrecision) {
  EXPECT_EQ(format_rows({{{"=a", "=1+1"},
                          {"b", -0.123456789},
                          {"c", "-5"},
                          {"d", "x,\"y\"\n"},
                          {"e", Value()},
                          {"f", double{NAN}}}},
                        Format::kCsv),
            "'=a,b,c,d,e,f\n'=1+1,-0.123456789,-5,\"x,\"\"y\"\"\n\",,NaN\n");
}

TEST(Json, StaysValidAndKeepsDuplicateColumns) {
  EXPECT_EQ(format_rows({{{"a", double{INFINITY}}, {"a", "\xff"}}}, Format::kJson),
            "[\n  {\"a\": null, \"a:2\": \"\uFFFD\"}\n]\n");
  EXPECT_EQ(format_rows({}, Format::kJson), "[]\n");
}

TEST(Terminal, CutsBetweenCharacters) {
  EXPECT_EQ(cut_to_width("\u6216\u6216\u6216\u6216", 6), "\u6216...");
  EXPECT_EQ(cut_to_width("abcdef", 2), "..");
  EXPECT_EQ(cut_to_width("abc", 3), "abc");
}

TEST(TimeLeft, AccountsForParallelJobsAndRunningTrials) {
  TimeLeft time_left;
  EXPECT_EQ(time_left.estimate(10, 0, 2), std::nullopt);
  time_left.add_finished(4);
  time_left.add_finished(8);
  EXPECT_EQ(time_left.estimate(10, 4, 2), 28);
  EXPECT_EQ(time_left.estimate(1, 1, 2), 5);
}

}  // namespace
}  // namespace sweep
