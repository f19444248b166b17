#include "config/loading.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/shell_words.h"

namespace sweep::test {
namespace {

std::string expand(const std::vector<std::string>& words) {
  const MacroValues values{.point = {{"lr", 0.5}, {"fast", true}, {"slow", false}, {"trial", "${lr}"}},
                           .program = "t.py",
                           .trial = "7"};
  return join(expand_command(words, values), " ");
}

TEST(Macros, ExpandAsInWandb) {
  EXPECT_EQ(expand({"${env}", "${program}", "${args}"}),
            "/usr/bin/env t.py --lr=0.5 --fast=True --slow=False --trial=${lr}");
  EXPECT_EQ(expand({"${args_no_boolean_flags}"}), "--lr=0.5 --fast --trial=${lr}");
  EXPECT_EQ(expand({"${args_no_hyphens}"}), "lr=0.5 fast=True slow=False trial=${lr}");
  EXPECT_EQ(expand({"${args_no_equals}"}), "--lr 0.5 --fast True --slow False --trial ${lr}");
  EXPECT_EQ(expand({"${args_json}"}), R"({"lr": 0.5, "fast": true, "slow": false, "trial": "${lr}"})");
}

TEST(Macros, WorkAnywhereInAWordAndOnlyOnce) {
  EXPECT_EQ(expand({"out/${trial}-${lr}/${params.trial}", "${nope}{${lr}}${"}),
            "out/7-0.5/${lr} ${nope}{0.5}${");
}

TEST(ShellWords, FollowAShellsQuoting) {
  EXPECT_THAT(split_shell_words(R"(a  'b c'"d" "e\"\n" f\ g '' $h;)").value(),
              ElementsAre("a", "b cd", "e\"\\n", "f g", "", "$h;"));
  EXPECT_THAT(split_shell_words("a \\\n b # it's a comment\n").value(), ElementsAre("a", "b"));
  EXPECT_EQ(split_shell_words("a 'b"), std::nullopt);
}

TEST(Command, WarnsOfLikelyMistakes) {
  const auto warnings = [](const std::string& command) {
    return warnings_in("parameters: {a: [1, 2], b: [1, 2]}\ncommand: " + command);
  };
  EXPECT_EQ(warnings("echo ${args}"), "");
  EXPECT_EQ(warnings("echo ${a}\nenv: {B: '${b}'}"), "");
  EXPECT_THAT(warnings("echo hello"), StartsWith("s.yaml:2:1: warning: the command passes no parameter"));
  EXPECT_THAT(warnings("echo ${a}"), HasSubstr("does not pass 'b'"));
  EXPECT_THAT(warnings("echo ${args} ${interpereter}"),
              HasSubstr("stays as written; did you mean 'interpreter'?"));
  EXPECT_THAT(warnings("echo x${args}"), HasSubstr("a word of its own"));
  EXPECT_THAT(warnings("echo ${args} > log"), HasSubstr("no shell runs"));
}

TEST(Program, ThatIsMissingIsAWarningForPlanAndAnErrorForRun) {
  const TempFolder folder;
  folder.write("plain.sh", "true");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"program: gone.py", "cannot find the script 'gone.py'"},
      {"command: python3 gone.py", "cannot find the script"},
      {"program: gone", "cannot find the program 'gone'"},
      {"command: ${env} A=1 gone", "cannot find the program 'gone'"},
      {"program: plain.sh", "chmod +x"},
      {"program: echo a", "goes under 'command'"},
      {"jobs: 1", "no program is named"},
      {"program: echo\nworkdir: gone", "no folder"},
  };
  for (const auto& [setting, problem] : cases) {
    const SweepSource source{folder / "s.yaml", "parameters: {}\n" + setting};
    EXPECT_THAT(join(load_sweep(source, Purpose::kPlan).warnings, ""), HasSubstr(problem));
    EXPECT_THAT(error_of([&] { load_sweep(source, Purpose::kRun); }), HasSubstr(problem));
  }
}

TEST(Program, IsStillFoundFromATrialsOwnFolder) {
  const TempFolder folder;
  const fs::path script = folder.write("t.sh", "#!/bin/sh");
  const auto program = [&](const std::string& settings) {
    return load_sweep({folder / "s.yaml", "parameters: {}\n" + settings}, Purpose::kRun).program;
  };
  EXPECT_EQ(program("program: t.sh").path, "./t.sh");
  EXPECT_EQ(program("program: t.sh\ncwd: trial").path, script);
  EXPECT_THAT(program("command: sh -e t.sh\ncwd: trial").command, ElementsAre("sh", "-e", script));
  EXPECT_EQ(program("command: sh t.sh").script, script);
}

}  // namespace
}  // namespace sweep::test
