#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

// The shell function `epoch N SECONDS` reports an epoch of that length, and waits until the epoch has a
// sensor reading of its own. Readings are at least a few tenths of a second apart, so the real time that
// passes is never less than the short times that the tests report.
constexpr const char* kEpochFunction = R"sh(
epoch() {
  echo "@sweep {\"epoch\": $1, \"seconds\": $2, \"loss\": 0.$1, \"val_seconds\": $2}"
  until [ "$SWEEP_TRIAL_DIR" != "$PWD/sweeps.db.d/s/$SWEEP_TRIAL" ] || [ "$(sqlite3 -cmd '.timeout 9000' sweeps.db \
    "SELECT shared_by FROM epochs WHERE trial = $SWEEP_TRIAL AND epoch = $1")" = 1 ]; do sleep 0.05; done
}
)sh";

class Doctor : public Project {
 protected:
  // The values of these keys in the command's first finding, each followed by a space.
  std::string first_finding(const std::string& command, const std::vector<std::string>& keys) {
    const Value diagnosis = json_of(command + " --format json");
    std::string text;
    for (const std::string& key : keys)
      text += field(field(diagnosis.fields(), "findings").items().at(0).fields(), key).argument() + " ";
    return text;
  }

  // The trials report made-up epoch times. Those of x=2 rise at epoch 5, unless the file `healthy` exists.
  void write_sweep_with_slowdown() {
    write_sweep("metric: loss\nparameters: {x: [1, 2]}", R"sh(
      echo "$SWEEP_SEED" >> seeds
      for n in 1 2 3 4 5 6 7 8; do
        t=1.5; [ $x = 2 ] && [ $n -ge 5 ] && [ ! -e healthy ] && t=6
        echo "@sweep {\"epoch\": $n, \"seconds\": $t, \"loss\": 0.$n, \"accuracy\": 0}"
      done)sh");
  }
};

TEST_F(Doctor, MeasuresTheWholeTreeAndStoresNullForMissingSensors) {
  folder_.write("child.py", R"(
import os, threading, time
for _ in range(5): threading.Thread(target=threading.Event().wait, daemon=True).start()
block = b"x" * (64 << 20)
while time.process_time() < 0.4: pass
open("ready", "w").close()
time.sleep(1000)
)");
  write_sweep("parameters: {x: 1}", kEpochFunction + std::string(R"sh(
    epoch 1 0.1
    (setsid python3 child.py &)
    await ready
    epoch 2 0.1)sh"));
  variables_["SWEEP_SENSOR_ROOT"] = folder_ / "empty";
  output_of("sweep run s.yaml");
  EXPECT_EQ(
      sql("SELECT epoch, cpu_seconds >= 0.35, anon_bytes > 64 << 20, rss_bytes > anon_bytes, threads >= 7, "
          "minor_faults > 0, run_queue_seconds >= 0 FROM epochs"),
      "1|0|0|1|0|1|1\n2|1|1|1|1|1|1");
  EXPECT_EQ(sql("SELECT count(coalesce(cpu_mhz, steal_seconds, swap_in_bytes, io_pressure_seconds, on_mains, "
                "thermal_events, quota_throttled_seconds)) FROM epochs"),
            "0");
  EXPECT_THAT(output_of("sweep doctor"), HasSubstr("Not measured: other_programs, pressure, swap"));
}

TEST_F(Doctor, QuickEpochsShareAReadingAndARestartReplacesIt) {
  write_sweep("retries: 1\nparameters: {x: 1}",
              "for n in 1 2 3 4; do report $n 1; done; [ $SWEEP_ATTEMPT = 2 ] || { report 5 1; exit 1; }");
  output_of("sweep run s.yaml");
  EXPECT_EQ(
      sql("SELECT count(*), count(cpu_seconds), min(rss_bytes) > 0, max(shared_by) <= 4, "
          "sum(cpu_seconds) <= (SELECT cpu_seconds + 1e-4 FROM attempts WHERE attempt = 2) FROM epochs"),
      "4|4|1|1|1");
}

TEST_F(Doctor, WarnsOnceWhileTheTrialRunsAndNamesGpuThrottling) {
  write_sweep("gpus: 1\nparameters: {x: 1}", kEpochFunction + std::string(R"sh(
    gpu() { echo "3000 99 $1 $2 $$" > next; mv next gpu; }
    gpu 1900 0; for n in 1 2 3 4; do epoch $n 0.05; done
    gpu 600 64; for n in 5 6 7 8; do epoch $n 0.2; done
    await done; epoch 9 0.2)sh"));
  variables_["LD_LIBRARY_PATH"] = build_folder() / "tests/bin";
  variables_["FAKE_GPU"] = folder_ / "gpu";
  variables_["SWEEP_SENSOR_ROOT"] = folder_ / "empty";
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(eventually([&] { return run.has_printed("gpu_throttle"); })) << run.err();
  folder_.write("done", "");
  const std::string messages = run.wait().err;
  EXPECT_THAT(messages, HasSubstr("warning: Trial 0 is 4.0\u00D7 slower from epoch 5"));
  EXPECT_EQ(messages.find("slower from"), messages.rfind("slower from"));
  EXPECT_EQ(first_finding("sweep doctor", {"trial", "kind", "epoch", "ratio", "cause"}),
            "0 step 5 4.0 gpu_throttle ");
  EXPECT_EQ(
      sql("SELECT gpu_mhz, gpu_throttle_reasons, gpu_own_count, gpu_other_count FROM epochs WHERE epoch = 7"),
      "600|64|1|0");

  output_of("sweep export --trace trace.json");
  const Value counts =
      json_of("python3 " + shell_word(SOURCE_FOLDER "/tests/support/check_trace.py") + " trace.json");
  for (const auto& [category, count] :
       {std::pair("trial", 1), {"epoch", 9}, {"phase", 9}, {"GPU clock (MHz)", 10}})
    EXPECT_EQ(field(counts.fields(), category).integer(), count) << category;
  EXPECT_GE(field(counts.fields(), "finding").integer(), 1);
}

TEST_F(Doctor, MarksDisturbedTrialsInTopAndShow) {
  write_sweep_with_slowdown();
  output_of("sweep run s.yaml");
  const Value top = json_of("sweep top --format json");
  EXPECT_TRUE(field(top.items().at(0).fields(), "disturbed").is_null());
  EXPECT_EQ(field(top.items().at(1).fields(), "disturbed").argument(), "unexplained");
  EXPECT_THAT(output_of("sweep top --by seconds"), HasSubstr("disturbed"));
  EXPECT_EQ(output_of("sweep top --where 'disturbed IS NULL' --format csv | cut -d, -f1"), "trial\n0");
  EXPECT_THAT(output_of("sweep top -n 1"), Not(HasSubstr("disturbed")));
  EXPECT_THAT(output_of("sweep show 1"), HasSubstr("Disturbed: Trial 1 is 4.0\u00D7 slower from epoch 5"));
  EXPECT_THAT(output_of("sweep doctor"), HasSubstr("'accuracy' never moves in trials 0-1"));
}

TEST_F(Doctor, ConfirmsWithTheSameSeedAndStoresOnlyTheVerdict) {
  write_sweep_with_slowdown();
  output_of("sweep run s.yaml");
  const std::string stored =
      "sqlite3 sweeps.db 'SELECT * FROM trials, attempts, metrics'; find sweeps.db.d -type f | sort | xargs "
      "cksum";
  const std::string before = output_of(stored);
  EXPECT_THAT(output_of("sweep doctor --confirm 1"), HasSubstr("came back at epoch 5"));
  folder_.write("healthy", "");
  EXPECT_THAT(output_of("sweep doctor --confirm 1 --format json"), HasSubstr(R"("verdict": "machine")"));
  const std::vector<std::string> seeds = folder_.lines("seeds");
  EXPECT_THAT(seeds, ElementsAre(Not(seeds.at(1)), seeds.at(1), seeds.at(1), seeds.at(1)));
  EXPECT_EQ(output_of(stored), before);
  EXPECT_THAT(output_of("sweep show 1"), HasSubstr("Run again alone: The slowdown did not come back"));
  EXPECT_THAT(output_of("sweep show 1 --format json"), HasSubstr(R"("verdict": "machine")"));
  EXPECT_EQ(sh("sweep doctor --confirm 7").status, 2);
}

TEST_F(Doctor, ConfirmsOnlyAloneAndLeavesNothingWhenInterrupted) {
  write_sweep("parameters: {x: 1}", "report 1 1; touch began; await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "1"));
  const Result refused = sh("sweep doctor --confirm 0");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("must run alone"));
  output_of("sweep stop; rm began");
  run.wait();
  Job& rerun = start("sweep doctor --confirm 0");
  ASSERT_TRUE(wait_for_file("began"));
  rerun.signal(SIGTERM);
  EXPECT_EQ(rerun.wait().status, 128 + SIGTERM);
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(Doctor, DiagnosesLogsWithoutADatabase) {
  folder_.write(
      "slow.log",
      "Epoch 1/3\n - 90s - loss: 0.5\nEpoch 2/3\n - 60s - loss: 0.4\nEpoch 3/3\n - 60s - loss: 0.3\n");
  output_of(
      "sed 's/.0s/20s/' slow.log > fresh.log; printf 'took %s\\n' 2.1 2.1 2.1 2.1 6.3 6.3 6.3 > odd.log");
  EXPECT_EQ(first_finding("sweep doctor --log - --baseline fresh.log < slow.log", {"trial", "kind", "ratio"}),
            "None from_start 3.0 ");
  EXPECT_EQ(
      first_finding("sweep doctor --log odd.log --scrape 'took (?P<seconds>.*)'", {"kind", "epoch", "ratio"}),
      "step 5 3.0 ");
  EXPECT_FALSE(folder_.has("sweeps.db"));
  for (const auto& [options, hint] : {std::pair("--log odd.log", "--scrape"),
                                      {"--log none.log", "No such file"},
                                      {"--baseline fresh.log", "go with --log"},
                                      {"--log slow.log --scrape '('", "--scrape"}}) {
    const Result result = sh(std::string("sweep doctor ") + options);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(hint));
  }
}

TEST_F(Doctor, ATraceNestsWhateverTimesWereReportedAndNeverReplacesTheDatabase) {
  write_sweep_with_slowdown();
  output_of(
      "sweep run s.yaml -j 2 --set 'parameters.x=[1, 2, 3, 4, 5]' && sweep export --trace - > trace.json");
  EXPECT_THAT(
      output_of("python3 " + shell_word(SOURCE_FOLDER "/tests/support/check_trace.py") + " trace.json"),
      HasSubstr(R"("epoch": 40)"));
  EXPECT_EQ(sh("sweep export --trace sweeps.db").status, 2);
  EXPECT_EQ(sh("sweep export --trace no/folder.json").status, 2);
  EXPECT_EQ(sql("SELECT count(*) FROM trials"), "5");
}

}  // namespace
}  // namespace sweep::test
