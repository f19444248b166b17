#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/ingest/log_file.h"
#include "support/files.h"

namespace sweep::test {
namespace {

constexpr std::int64_t kLimit = 4096;

std::string read_all(LogFollower& follower) {
  std::string text;
  for (std::string part; !(part = follower.read()).empty();) text += part;
  return text;
}

TEST(Log, KeepsItsBeginningAndEndAndCountsTheRest) {
  const TempFolder folder;
  LogWriter log(folder / "log", kLimit);
  std::string written;
  for (int i = 0; i < 10'000; ++i) written += fmt::format("line {}\n", i);
  log.append(written);

  const std::string kept = folder.read("log");
  ASSERT_LE(kept.size(), kLimit);
  const std::string tail = kept.substr(kept.find("]\n") + 2);
  EXPECT_EQ(kept.substr(0, 1024), written.substr(0, 1024));
  EXPECT_GE(tail.size(), 1024);
  EXPECT_TRUE(written.ends_with(tail));
  EXPECT_THAT(kept, ::testing::HasSubstr(fmt::format(" {}]", written.size() - 1024 - tail.size())));
  LogFollower late(open_file(folder / "log", O_RDONLY), kLimit);
  EXPECT_EQ(read_all(late), kept);
}

TEST(Log, ItsIndexGivesEachBytesStreamEvenAfterItsMiddleIsDropped) {
  const TempFolder folder;
  LogWriter log(folder / "log", kLimit);
  for (std::size_t i = 0; i < 3000; ++i)
    log.append(std::string(1 + i % 17, i % 3 == 0 ? 'E' : 'O'),
               i % 3 == 0 ? Stream::kErrors : Stream::kOutput);
  std::string expected = folder.read("log");
  for (const auto& [offset, stream] : read_stream_index(folder / "log"))
    std::replace_if(
        expected.begin() + offset, expected.end(), [](char c) { return c == 'E' || c == 'O'; },
        stream == Stream::kErrors ? 'E' : 'O');
  EXPECT_EQ(expected, folder.read("log"));
  EXPECT_THAT(read_stream_index(folder / "log").size(),
              ::testing::AllOf(::testing::Gt(100), ::testing::Lt(400)));
}

TEST(Log, AFollowerThatKeepsUpMissesNothing) {
  const TempFolder folder;
  LogWriter log(folder / "log", kLimit);
  LogFollower follower(open_file(folder / "log", O_RDONLY), kLimit);
  for (int i = 0; i < 3000; ++i) {
    const std::string line = fmt::format("line {}\n", i);
    log.append(line);
    ASSERT_EQ(read_all(follower), line);
  }
}

TEST(TerminalFilter, DropsSequencesEvenWhenSplit) {
  TerminalFilter filter;
  std::string shown;
  for (const char c : std::string("\x1b[31mr\u00e9d\x1b[0m\x1b]0;title\a\b\u009b \u6216\n"))
    shown += filter.feed({&c, 1});
  EXPECT_EQ(shown, "r\u00e9d \u6216\n");
}

TEST(TerminalFilter, LastLinesShowOnlyTheFinalRedraw) {
  EXPECT_EQ(last_lines("one\ntwo\n10%\r90%\r\n\nError\n", 3), "two\n90%\nError");
}

}  // namespace
}  // namespace sweep::test
