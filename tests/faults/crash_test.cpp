#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "support/project.h"

namespace sweep::test {
namespace {

std::int64_t integer_from_environment(const std::string& variable, std::int64_t fallback) {
  return parse_integer(environment_variable(variable).value_or("")).value_or(fallback);
}

// Injects faults into a sweep, and checks what each leaves behind.
class Crash : public Project {
 protected:
  void write_grid(std::size_t points) {
    points_ = points;
    write_sweep("metric: loss\njobs: 3\nparameters: {x: {min: 1, max: " + std::to_string(points) + "}}",
                "(setsid sleep 1000 &); report 1 0; sleep 0.00$((x % 10)); report 2 0; report 3 $x");
  }

  void remove_sweep() {
    output_of("rm -rf " + database_ + "* started");
    finished_.clear();
    announced_.clear();
    forget_ended_jobs();
  }

  // Waits for a run, and remembers the points that it announced as completed.
  Result finish(Job& run) {
    Result result = run.wait();
    for (const std::string_view line : split(result.err, '\n')) {
      if (line.find(" completed after ") != std::string::npos && line.ends_with(')'))
        announced_.emplace(split(line.substr(line.rfind("(x=") + 3), ')').front());
    }
    return result;
  }

  // No process is left, the database is intact, and every completed trial has all of its results.
  void expect_consistent_state() {
    ASSERT_TRUE(eventually([&] { return survivors().empty(); })) << join(survivors(), " ");
    const Result status = sh("sweep status --sweep s");
    if (status.status == 2) {  // killed before the sweep was stored
      ASSERT_THAT(folder_.lines("started"), ElementsAre()) << status.err;
      ++counts_["of the kills came before the sweep was stored"];
      return;
    }
    has_stored_sweep_ = true;
    ASSERT_EQ(status.status, 0) << status.err;
    ASSERT_THAT(status.out, Not(HasSubstr("running")));
    expect_finished_trials_kept();
  }

  // A finished trial keeps its row, and its point is never started again.
  void expect_finished_trials_kept() {
    const std::vector<std::string> started = folder_.lines("started");
    const std::string rows = sql(R"(PRAGMA integrity_check;
        SELECT count(*) FROM trials AS t WHERE sweep = 's' AND (state = 'failed' OR state = 'completed' AND (
          objective IS NOT params ->> 'x' OR 3 != (SELECT count(*) FROM metrics WHERE sweep = 's' AND trial = t.trial)));
        SELECT params ->> 'x', * FROM trials WHERE sweep = 's' AND state = 'completed')") +
                             "\n";
    ASSERT_THAT(rows, StartsWith("ok\n0\n"));
    std::map<std::string, std::string> now;
    for (const std::string_view row : split(std::string_view(rows).substr(5), '\n')) {
      const std::string point(row.substr(0, row.find('|')));
      if (!row.empty())
        now[point] = std::string(row) + " started " + std::to_string(std::ranges::count(started, point));
    }
    for (const std::string& point : announced_) ASSERT_TRUE(now.contains(point)) << "lost x=" << point;
    for (const auto& [point, record] : finished_) ASSERT_EQ(now[point], record);
    finished_ = now;
  }

  void expect_run_to_finish() {
    const Result result = finish(start("sweep run s.yaml"));
    ASSERT_EQ(result.status, 0) << result.err;
    ASSERT_NO_FATAL_FAILURE(expect_finished_trials_kept());
    ASSERT_EQ(finished_.size(), points_);
    ASSERT_EQ(sql("SELECT count(*), sum(state = 'running') FROM attempts WHERE state != 'interrupted'"),
              std::to_string(points_) + "|0");
  }

  std::size_t points_ = 0;
  bool has_stored_sweep_ = false;
  std::map<std::string, std::string> finished_;  // for each completed point, its row and how often it started
  std::set<std::string> announced_;
  std::map<std::string, int> counts_;
};

// Each fault returns whether it struck, which it does not if its target had already ended.
class RandomFaults : public Crash {
 protected:
  bool kill_run() {
    Job& run = start("sweep run s.yaml");
    pause();
    return end_with(run, SIGKILL);
  }

  bool stop_run() {
    Job& run = start_trials();
    run.signal(SIGSTOP);
    pause();
    if (random_() % 2 == 0) run.signal(SIGCONT);
    pause();
    return end_with(run, SIGKILL);
  }

  bool move_file() {
    Job& run = start_trials();
    output_of("mv disk/sweeps.db disk/moved.db");
    const bool has_struck = end_with(run, random_() % 2 == 0 ? SIGTERM : 0, 3);
    expect_all_in("disk/moved.db");
    output_of("rm -f disk/sweeps.db-*; mv disk/moved.db disk/sweeps.db");
    return has_struck;
  }

  bool copy_file() {
    Job& run = start_trials();
    output_of("rm -f copy.db* alone.db*; sweep backup copy.db");
    const std::string copied = output_of("sqlite3 copy.db " + shell_word(R"(PRAGMA integrity_check;
        SELECT count(*) FROM trials AS t WHERE state = 'completed' AND 3 = (SELECT count(*) FROM metrics WHERE trial = t.trial)
        HAVING count(*) = (SELECT count(*) FROM attempts WHERE state = 'completed'))"));
    EXPECT_THAT(copied, StartsWith("ok\n"));
    EXPECT_GE(parse_integer(copied.substr(3)), std::ssize(finished_));
    const bool has_struck = end_with(run, SIGTERM);
    output_of("cp disk/sweeps.db alone.db");
    expect_all_in("alone.db");
    return has_struck;
  }

  bool write_protect_file() {
    Job& run = start_trials();
    output_of(random_() % 2 == 0 ? "chmod 444 disk/sweeps.db" : "chmod a-w disk/sweeps.db disk");
    end_with(run, random_() % 2 == 0 ? SIGKILL : SIGTERM);
    EXPECT_EQ(sh("sweep resume").status, 3);
    output_of("sweep top && chmod u+w disk/sweeps.db disk");
    return true;
  }

  bool fill_disk() {
    Job& run = start_trials();
    sh("cat /dev/zero > disk/filler");
    const bool has_struck = end_with(run, random_() % 4 == 0 ? SIGKILL : 0, 3);
    output_of("cat /dev/zero >> disk/filler; sweep top && sweep export && rm disk/filler");
    return has_struck;
  }

  bool kill_delete() {
    output_of("sweep run s.yaml --sweep other --set program=true --set metric=null");
    const bool has_struck = random_() % 2 == 0 ? kill_at("unlink,unlinkat,rmdir", 60, "delete --sweep other")
                                               : kill_at("pwrite64", 80, "delete --sweep other");
    const Result again = sh("sweep delete --sweep other");
    EXPECT_THAT(again.status, ::testing::AnyOf(0, 2)) << again.err;
    EXPECT_EQ(
        output_of(
            "ls disk/sweeps.db.d | grep -c other; sqlite3 disk/sweeps.db \"SELECT count(*) FROM trial_record "
            "WHERE sweep_id NOT IN (SELECT id FROM sweep_record WHERE name = 's')\""),
        "0\n0");
    return has_struck;
  }

  bool kill_migration() {
    const std::string dump = old_database_dump(static_cast<int>(1 + random_() % 5));
    const std::string contents =
        "sqlite3 disk/old.db 'PRAGMA integrity_check; SELECT trial, state, objective FROM trials; "
        "SELECT trial, epoch, name, value FROM metrics'";
    const std::string before =
        output_of("rm -f disk/old.db*; sqlite3 disk/old.db < " + dump +
                  "; sqlite3 disk/old.db 'PRAGMA journal_mode = " + (random_() % 2 == 0 ? "wal" : "delete") +
                  "' > /dev/null; " + contents);
    const bool has_struck = kill_at("pwrite64", 25, "status --db disk/old.db");
    EXPECT_EQ(output_of("sweep doctor --db disk/old.db > /dev/null && " + contents), before);
    return has_struck;
  }

  std::mt19937 random_{static_cast<unsigned>(integer_from_environment("CRASH_SEED", 1))};
  Seconds run_seconds_ = 0;

 private:
  // Pauses are fractions of a whole run's time, so that faults fall in every phase on any machine.
  void pause() {
    const double fraction = std::pow(std::uniform_real_distribution(0.1, 0.8)(random_), 2);
    std::this_thread::sleep_for(std::chrono::duration<Seconds>(run_seconds_ * fraction));
  }

  // Returns when a run has started a few trials, or has ended.
  Job& start_trials() {
    const std::size_t wanted = folder_.lines("started").size() + 1 + random_() % 8;
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(eventually([&] { return folder_.lines("started").size() >= wanted || run.has_exited(); }));
    return run;
  }

  // Sends the signal, unless it is 0. Returns whether the run was cut short.
  bool end_with(Job& run, int signal, int other_status = 0) {
    run.signal(signal);
    const Result result = finish(run);
    EXPECT_THAT(result.status, ::testing::AnyOf(0, 128 + signal, other_status)) << result.err;
    return result.status != 0;
  }

  bool kill_at(const std::string& calls, unsigned max_count, const std::string& command) {
    const Result result =
        sh("ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e trace=" + calls + " -e inject=" + calls +
           ":signal=KILL:when=" + std::to_string(1 + random_() % max_count) + " sweep " + command);
    EXPECT_THAT(result.status, ::testing::AnyOf(0, 128 + SIGKILL)) << result.err;
    return result.status != 0;
  }

  void expect_all_in(const std::string& file) {
    const std::string original = std::exchange(database_, file);
    expect_finished_trials_kept();
    database_ = original;
  }
};

TEST_F(RandomFaults, LoseAndRepeatNoFinishedTrialAndLeaveNoProcess) {
  std::vector<std::pair<std::string, std::function<bool()>>> faults = {
      {"runs killed", [this] { return kill_run(); }},
      {"runs killed", [this] { return kill_run(); }},
      {"runs killed", [this] { return kill_run(); }},
      {"runs stopped", [this] { return stop_run(); }},
      {"files moved", [this] { return move_file(); }},
      {"files copied", [this] { return copy_file(); }},
      {"files write-protected", [this] { return write_protect_file(); }},
      {"deletes killed", [this] { return kill_delete(); }},
      {"migrations killed", [this] { return kill_migration(); }}};
  const bool has_small_disk = use_small_disk("6m");
  if (has_small_disk) faults.emplace_back("disks filled", [this] { return fill_disk(); });
  drop_privileges();
  write_grid(40);
  const Seconds began = monotonic_seconds();
  output_of("sweep run s.yaml");
  run_seconds_ = monotonic_seconds() - began;
  remove_sweep();

  const std::int64_t wanted = integer_from_environment("CRASH_FAULTS", 40);
  for (std::int64_t struck = 0; struck < wanted;) {
    std::ranges::shuffle(faults, random_);
    for (const auto& [name, inject] : faults) {
      SCOPED_TRACE("after " + std::to_string(struck) + " faults: " + name);
      const bool has_struck = inject();
      counts_[name] += has_struck ? 1 : 0;
      struck += has_struck ? 1 : 0;
      expect_consistent_state();
      if (HasFailure()) return;
      if (finished_.size() < points_ - 6) continue;
      ASSERT_NO_FATAL_FAILURE(expect_run_to_finish());
      remove_sweep();
    }
  }
  ASSERT_NO_FATAL_FAILURE(expect_run_to_finish());
  for (const auto& [name, count] : counts_) std::cout << count << " " << name << "\n";
  if (!has_small_disk) GTEST_SKIP() << "no disk was filled, because that needs user namespaces";
}

// A random kill seldom hits the few milliseconds in which the database is created. So strace kills at the
// first write, then at the second, and so on in growing steps.
TEST_F(Crash, AtTheWritesThatCreateTheDatabase) {
  write_grid(3);
  for (int write = 1; !has_stored_sweep_; write += 1 + write / 8) {
    SCOPED_TRACE(write);
    remove_sweep();
    const Result result = sh("strace -o /dev/null -e trace=pwrite64 -e inject=pwrite64:signal=KILL:when=" +
                             std::to_string(write) + " env ASAN_OPTIONS=detect_leaks=0 sweep run s.yaml");
    ASSERT_EQ(result.status, 128 + SIGKILL) << result.err;
    ASSERT_NO_FATAL_FAILURE(expect_consistent_state());
    ASSERT_NO_FATAL_FAILURE(expect_run_to_finish());
  }
  EXPECT_GT(counts_["of the kills came before the sweep was stored"], 10);
}

}  // namespace
}  // namespace sweep::test
