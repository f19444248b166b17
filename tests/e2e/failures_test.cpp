#include "orchestrator/base/text.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using Failures = Project;

TEST_F(Failures, AreNamedGroupedAndFoundByTheirRealError) {
  folder_.write("t.py", R"(import atexit, sys
atexit.register(lambda: print("wandb: a line of its summary\n" * 40 + "wandb: Synced 5 files", file=sys.stderr))
x = int(sys.argv[1][4:])
if x < 3: raise ValueError(f"width {x} is odd")
if x == 3: raise RuntimeError("CUDA error: device-side assert triggered\nCompile with TORCH_USE_CUDA_DSA.")
sys.exit(x))");
  folder_.write("s.yaml", "program: t.py\nmax_failures: 0\nparameters: {x: [1, 2, 3, 4, 5]}");
  const Result run = sh("sweep run s.yaml --events events");
  EXPECT_THAT(run.err, HasSubstr("(x=2): it exited with status 1: ValueError: width 2 is odd"));
  for (const std::string& text : {run.err, output_of("sweep status")}) {
    for (const char* group :
         {"trials 0-1: ValueError: width 1 is odd", "trial 2: RuntimeError: CUDA error: device-side",
          "trial 3: it exited with status 4", "trial 4: it exited with status 5"})
      EXPECT_THAT(text, HasSubstr(group));
  }
  EXPECT_THAT(output_of("sweep show 1"), ::testing::ContainsRegex("^[^\n]*\n  error +ValueError: width 2"));
  EXPECT_EQ(field(json_of("sweep show 1").fields(), "error").argument(), "ValueError: width 2 is odd");
  EXPECT_THAT(folder_.read("events"), ::testing::ContainsRegex("\"error\": ?\"ValueError: width 2"));
  EXPECT_EQ(output_of("sweep query \"SELECT trial FROM results WHERE error LIKE '%CUDA%'\" --format csv"),
            "trial\n2");
}

TEST_F(Failures, OfAnOldDatabaseGetTheirErrors) {
  output_of("sqlite3 sweeps.db < " + old_database_dump(5));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("trial 2: it broke"));
}

TEST_F(Failures, AllOfAFilesMistakesAreReportedAtOnce) {
  folder_.write("s.yaml", R"(program: missing.py
metrc: loss
jobs: many
parameters:
  a: {min: 3, max: 1}
  b: {valeus: [1]}
timeout: soon
early_terminate: {type: hyperband, min_iter: 2})");
  const Result run = sh("sweep run s.yaml 2>&1 | cut -d: -f2");
  EXPECT_EQ(run.out, "1\n2\n3\n5\n6\n7\n");
  EXPECT_EQ(sh("sweep run s.yaml").status, 2);
}

TEST_F(Failures, AMistakeCausesNoFalseOnes) {
  folder_.write("s.yaml",
                "command: [echo, '${a}']\nmethod: bays\nmetric: loss\nparamters: {a: {min: 0.0, max: 1.0}}");
  EXPECT_EQ(sh("sweep plan s.yaml 2>&1 | cut -d: -f2").out, "2\n4\n");
}

TEST_F(Failures, AWandbMacroIsQuotedWhole) {
  folder_.write("s.yaml", "command: [echo, '--name=${{wandb.run.name}}', '${args}']\nparameters: {a: 1}");
  EXPECT_THAT(sh("sweep plan s.yaml").err, HasSubstr("'${{wandb.run.name}}' is not a macro"));
}

TEST_F(Failures, MessagesReadWellForASweepNamedSweep) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", "report 1 $x");
  const std::string said =
      sh("exec 2>&1; mv s.yaml sweep.yaml; sweep plan sweep.yaml; sweep run sweep.yaml; sweep status; sweep "
         "show 9; "
         "sweep resume; sweep stop; sweep run sweep.yaml --set seed=4; sweep delete --sweep sweep")
          .out;
  for (const std::string_view line : split(said, '\n')) {
    if (line.find("--sweep") != std::string_view::npos) continue;
    EXPECT_THAT(std::string(line),
                Not(::testing::ContainsRegex("sweep:? +'?sweep|^sweep (finished|has|is)|^sweep: running")));
  }
}

}  // namespace
}  // namespace sweep::test
