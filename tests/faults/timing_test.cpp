// A stored time is right, or NULL, however `sweep` and its guardians are held up.

#include <csignal>

#include "orchestrator/platform/process_table.h"
#include "support/project.h"

namespace sweep::test {
namespace {

class Timing : public Project {
 protected:
  // The trial waits for `go`, runs the script, and creates `done`. `now` prints the time.
  Job& start_trial(const std::string& settings, const std::string& script) {
    write_sweep(
        settings + "\nparameters: {x: 1}",
        "now() { date +%s.%N; }; echo $PPID > guardian; echo $$ > pid; await go\n" + script + "\ntouch done");
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(wait_for_sql("SELECT count(pid) FROM attempts", "1"));
    EXPECT_TRUE(eventually([&] { return !folder_.lines("pid").empty(); }));
    return run;
  }

  static void stop(pid_t pid) {
    ::kill(pid, SIGSTOP);
    ASSERT_TRUE(eventually([&] { return process_info(pid).value().is_suspended; }));
  }
};

TEST_F(Timing, AStoppedOrchestratorChangesNoTime) {
  const Seconds began = monotonic_seconds();
  Job& run = start_trial("", "for e in 1 2 3 4; do sleep 0.1; report $e 1; done");
  stop(run.pid());
  folder_.write("go", "");
  ASSERT_TRUE(wait_for_file("done"));
  ASSERT_TRUE(eventually([&] { return !fs::exists("/proc/" + folder_.lines("pid").at(0)); }));
  const Seconds pause = hold_pause(began);
  run.signal(SIGCONT);
  EXPECT_EQ(run.wait().status, 0);
  // The whole trial took less than half as long as the pause that followed it.
  EXPECT_EQ(
      sql("SELECT count(seconds) >= 3, total(seconds < 0.05 OR seconds > " + std::to_string(pause * 0.6) +
          ") FROM (SELECT seconds FROM epochs UNION ALL SELECT seconds FROM trials)"),
      "1|0.0");
}

TEST_F(Timing, EpochsThatAStoppedGuardianMissedHaveNoTime) {
  Job& run = start_trial(
      "", R"(for e in 1 2 3; do sleep 0.1; report $e 1; done; echo '@sweep {"epoch": 4, "seconds": 0.1}')");
  const pid_t guardian = std::stoi(folder_.read("guardian"));
  stop(guardian);
  folder_.write("go", "");
  ASSERT_TRUE(eventually([&] { return !is_alive("pid"); }));
  ::kill(guardian, SIGCONT);
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(sql("SELECT seconds FROM epochs UNION ALL SELECT seconds FROM trials"), "\n\n\n0.1\n");
  const Value diagnosis = json_of("sweep doctor");
  EXPECT_THAT(field(diagnosis.fields(), "findings").items(), ElementsAre());
  EXPECT_THAT(field(diagnosis.fields(), "notes").json(), HasSubstr("have no time"));
}

TEST_F(Timing, ATrialThatWeBlockedIsNotBlamedOrTimedOut) {
  EXPECT_TRUE(passes_with_some_limit([&](Seconds limit) {
    output_of("rm -rf sweeps.db* started go pid done");
    Job& run =
        start_trial("timeout: " + std::to_string(2 * limit) + "s", R"(t=$(now); yes text | head -c 3000000
      echo "@sweep {\"epoch\": 1, \"seconds\": $(awk "BEGIN {print $(now) - $t}")}")");
    stop(run.pid());
    folder_.write("go", "");
    hold_pause(monotonic_seconds() - 1.25 * limit);  // longer than the timeout
    run.signal(SIGCONT);
    run.wait();
    return sql("SELECT state, (SELECT quote(seconds) FROM epochs) FROM trials") == "completed|NULL";
  }));
}

}  // namespace
}  // namespace sweep::test
