#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "support/project.h"

namespace sweep::test {
namespace {

std::int64_t integer_from_environment(const std::string& variable, std::int64_t fallback) {
  return parse_integer(environment_variable(variable).value_or("")).value_or(fallback);
}

// Kills the orchestrator with SIGKILL, and checks what it leaves behind.
class Crash : public Project {
 protected:
  void write_grid(std::size_t points) {
    points_ = points;
    write_sweep("metric: loss\njobs: 3\nparameters: {x: {min: 1, max: " + std::to_string(points) + "}}",
                "(setsid sleep 1000 &); report 1 0; sleep 0.00$((x % 10)); report 2 0; report 3 $x");
  }

  void remove_sweep() {
    output_of("rm -rf sweeps.db* started");
    finished_.clear();
  }

  // No process is left, the database is intact, and every completed trial has all of its results.
  void expect_consistent_state() {
    ASSERT_TRUE(eventually([&] { return survivors().empty(); })) << join(survivors(), " ");
    const Result status = sh("sweep status");
    if (status.status == 2) {  // killed before the sweep was stored
      ASSERT_THAT(folder_.lines("started"), ElementsAre()) << status.err;
      ++kills_by_phase_[folder_.has("sweeps.db") ? "while creating the database" : "before it existed"];
      return;
    }
    ++kills_by_phase_["after"];
    ASSERT_EQ(status.status, 0) << status.err;
    ASSERT_THAT(status.out, Not(HasSubstr("running")));
    ASSERT_EQ(
        sql("PRAGMA integrity_check; SELECT count(*) FROM trials AS t WHERE state = 'failed' OR state = "
            "'completed' AND ("
            "objective IS NOT params ->> 'x' OR 3 != (SELECT count(*) FROM metrics WHERE trial = t.trial))"),
        "ok\n0");
    expect_finished_trials_unchanged();
  }

  // A finished trial keeps its row, and its point is never started again.
  void expect_finished_trials_unchanged() {
    const std::vector<std::string> started = folder_.lines("started");
    const std::string rows = sql("SELECT params ->> 'x', * FROM trials WHERE state = 'completed'");
    std::map<std::string, std::string> now;
    for (const std::string_view row : split(rows, '\n')) {
      const std::string point(row.substr(0, row.find('|')));
      if (!row.empty())
        now[point] = std::string(row) + " started " + std::to_string(std::ranges::count(started, point));
    }
    for (const auto& [point, record] : finished_) ASSERT_EQ(now[point], record);
    finished_ = now;
  }

  void expect_run_to_finish() {
    output_of("sweep run s.yaml");
    expect_finished_trials_unchanged();
    ASSERT_EQ(finished_.size(), points_);
    ASSERT_EQ(sql("SELECT count(*), sum(state = 'running') FROM attempts WHERE state != 'interrupted'"),
              std::to_string(points_) + "|0");
  }

  std::size_t points_ = 0;
  std::map<std::string, std::string> finished_;  // for each completed point, its row and how often it started
  std::map<std::string, int> kills_by_phase_;
};

TEST_F(Crash, AtRandomMoments) {
  write_grid(24);
  // Delays are fractions of a whole run's time, so that kills fall in every phase on any machine.
  const Seconds began = monotonic_seconds();
  expect_run_to_finish();
  const Seconds run_seconds = monotonic_seconds() - began;

  std::mt19937 random(static_cast<unsigned>(integer_from_environment("CRASH_SEED", 1)));
  for (std::int64_t kills_left = integer_from_environment("CRASH_KILLS", 40); kills_left > 0;) {
    remove_sweep();
    for (int round = 0; round < 4 && kills_left > 0; ++round) {
      Job& run = start("sweep run s.yaml");
      const double fraction = std::pow(std::uniform_real_distribution(0.1, 0.9)(random), 2);
      std::this_thread::sleep_for(std::chrono::duration<Seconds>(run_seconds * fraction));
      run.signal(SIGKILL);
      const Result result = run.wait();
      if (result.status == 0) break;
      ASSERT_EQ(result.status, 128 + SIGKILL) << result.err;
      --kills_left;
      ASSERT_NO_FATAL_FAILURE(expect_consistent_state());
    }
    ASSERT_NO_FATAL_FAILURE(expect_run_to_finish());
  }
  for (const auto& [phase, kills] : kills_by_phase_) std::cout << kills << " kills " << phase << "\n";
}

// A random kill seldom hits the few milliseconds in which the database is created. So strace kills at the
// first write, then at the second, and so on in growing steps.
TEST_F(Crash, AtTheWritesThatCreateTheDatabase) {
  write_grid(3);
  for (int write = 1; kills_by_phase_["after"] == 0; write += 1 + write / 8) {
    SCOPED_TRACE(write);
    remove_sweep();
    const Result result = sh("strace -o /dev/null -e trace=pwrite64 -e inject=pwrite64:signal=KILL:when=" +
                             std::to_string(write) + " env ASAN_OPTIONS=detect_leaks=0 sweep run s.yaml");
    ASSERT_EQ(result.status, 128 + SIGKILL) << result.err;
    ASSERT_NO_FATAL_FAILURE(expect_consistent_state());
    ASSERT_NO_FATAL_FAILURE(expect_run_to_finish());
  }
  EXPECT_GT(kills_by_phase_["while creating the database"], 10);
}

}  // namespace
}  // namespace sweep::test
