// Commands end, and stay small, whatever they are given.

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class Bounds : public Project {
 protected:
  // Its epochs become three times slower after two thirds of them.
  void run_long_trial(int epochs) {
    write_sweep(
        "metric: {name: loss, summary: best}\nparameters: {x: " + std::to_string(epochs) + "}",
        R"(seq $x | awk -v n=$x '{print "@sweep {\"epoch\": " $1 ", \"seconds\": " ($1 > n * 2 / 3 ? 3 : 1) / 10000 ", \"loss\": " ($1 == 12345 ? -7 : $1) "}"}')");
    output_of("rm -rf sweeps.db*; sweep run s.yaml");
  }

  double peak_kibibytes(const std::string& command) {
    return std::stod(output_of(
        "python3 -c 'import os, sys; print(os.wait4(os.posix_spawnp(\"sweep\", sys.argv, os.environ, "
        "file_actions=[(os.POSIX_SPAWN_OPEN, 1, \"out\", os.O_WRONLY | os.O_CREAT, 0o600)]), "
        "0)[2].ru_maxrss)' " +
        command));
  }
};

TEST_F(Bounds, ALongTrialIsShownExactlyAndDiagnosed) {
  run_long_trial(30'000);
  EXPECT_THAT(output_of("sweep show 0 --plot"),
              AllOf(HasSubstr("The last 30 epochs"), HasSubstr("\n29971 "), HasSubstr("-7 \u2524")));
  EXPECT_EQ(
      output_of(
          "sweep show 0 --format json | python3 -c 'import json, sys; h = json.load(sys.stdin)[\"history\"]; "
          "print(len(h), h[12344][\"metrics\"])'"),
      "30000 {'loss': -7.0}");
  EXPECT_EQ(output_of("sweep export --trace - | grep -c '\"name\": *\"epoch '"), "30000");
  for (const std::string command : {"doctor", "doctor --log sweeps.db.d/s/0/attempt-1.log"})
    EXPECT_THAT(output_of("sweep " + command),
                ::testing::ContainsRegex("3.0.* slower from epoch (1999|2000)[0-9] "));
}

TEST_F(Bounds, MemoryDoesNotGrowWithACurve) {
#ifdef CLEANSWEEP_SANITIZED
  GTEST_SKIP() << "the sanitizers keep freed memory";
#endif
  const std::vector<std::string> commands = {
      "show 0 --plot", "show 0 --format json", "top",
      "report",        "export --trace -",     "read sweeps.db.d/s/0/attempt-1.log"};
  run_long_trial(45'000);
  std::vector<double> before;
  before.reserve(commands.size());
  for (const std::string& command : commands) before.push_back(peak_kibibytes(command));
  run_long_trial(180'000);
  for (std::size_t i = 0; i < commands.size(); ++i)
    EXPECT_LT(peak_kibibytes(commands[i]), 1.4 * before[i]) << commands[i];
}

TEST_F(Bounds, AnEndlessQueryIsStopped) {
  write_sweep("metric: loss\nparameters: {x: 1}", "report 1 1");
  output_of("sweep run s.yaml");
  const auto counting_to = [](const std::string& end) {
    return "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " + end +
           ") SELECT max(i) FROM n)";
  };
  for (const std::string command : {"query 'SELECT ", "query 'SELECT loss FROM results, ", "top --where '"}) {
    const Result result = sh("sweep " + command + counting_to("-1") + "' --timeout 50ms");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, AllOf(HasSubstr("time limit of"), HasSubstr("--timeout")));
  }
  EXPECT_THAT(output_of("sweep query 'SELECT " + counting_to("200000") + " AS n' --timeout 0"),
              HasSubstr("200000"));
  EXPECT_EQ(sh("sweep query 'SELECT 1' --timeout soon").status, 2);
}

TEST_F(Bounds, AnInternalErrorSaysThatItIsOurBug) {
  write_sweep("metric: loss\nparameters: {x: 1}", "report 1 1");
  // The code assumes that an unfinished trial's point is in the space.
  output_of("sweep run s.yaml --set method=random --set run_cap=1 --set 'parameters.x={min: 0.0, max: 1.0}'");
  sql("UPDATE trial_record SET params = '{}', state = 'pending'");
  const Result result = sh("sweep resume");
  EXPECT_EQ(result.status, 70);
  EXPECT_THAT(result.err, AllOf(HasSubstr("internal error"), HasSubstr("a bug in cleansweep")));
}

}  // namespace
}  // namespace sweep::test
