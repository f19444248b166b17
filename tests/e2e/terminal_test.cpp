#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

// Types into an interactive shell in a real terminal, which tmux provides.
class OnATerminal : public Project {
 protected:
  OnATerminal() { tmux("-f /dev/null new-session -d -x 80 -y 30 'bash --norc'"); }

  std::string tmux(const std::string& arguments) { return output_of("tmux -S tmux.socket " + arguments); }
  void type(const std::string& line) { tmux("send-keys " + shell_word(line) + " Enter"); }
  std::string screen() { return tmux("capture-pane -p"); }
  bool shows(const std::string& text) {
    return eventually([&] { return screen().find(text) != std::string::npos; });
  }
};

TEST_F(OnATerminal, RunShowsProgressThenTheBestTrials) {
  write_sweep("metric: loss\nparameters: {x: [3, 4, 5]}", "report 7 $x; [ $x = 3 ] || await go");
  type("sweep run s.yaml");
  ASSERT_TRUE(shows("trial 1    epoch 7")) << screen();
  EXPECT_THAT(screen(), ::testing::ContainsRegex("1/3 .* left\n.*x=4\n  best: trial 0, loss 3  x=3"));
  EXPECT_THAT(tmux("capture-pane -p -e"), HasSubstr("\x1b[32m"));
  folder_.write("go", "");
  ASSERT_TRUE(shows("sweep show 0"));
  EXPECT_THAT(screen(), ::testing::AllOf(HasSubstr("trial  loss  x"), Not(HasSubstr("so far"))));
}

TEST_F(OnATerminal, NoColorIsHonouredAndEscapeCodesInLogsAreRemoved) {
  write_sweep("parameters: {x: [1, 2]}", R"(printf '\033[31mred\033[0m\n' >&2; [ $x = 2 ])");
  type("NO_COLOR=1 sweep run s.yaml; sweep logs 0; echo status $?");
  ASSERT_TRUE(shows("red\nstatus 0"));
  EXPECT_THAT(tmux("capture-pane -p -e"), ::testing::AllOf(HasSubstr("| red"), Not(HasSubstr("\x1b["))));
}

TEST_F(OnATerminal, ShowDrawsCurvesThatFitTheWidth) {
  write_sweep("parameters: {x: 1}",
              R"(for e in 1 2 3; do echo "@sweep {\"loss\": $e, \"seconds\": 5}"; done)");
  output_of("sweep run s.yaml");
  type("sweep show 0; echo status $?");
  ASSERT_TRUE(shows("status 0"));
  EXPECT_THAT(tmux("capture-pane -p -S -40"),
              ::testing::ContainsRegex("\nloss +seconds per epoch\n +3 \u2524 +\xE2[\xA0-\xA3]"));
}

TEST_F(OnATerminal, CtrlCInterruptsAndASecondKills) {
  write_sweep("grace: 1h\nparameters: {x: [1, 2]}",
              "trap 'touch got-sigterm' TERM; trap 'touch saw-ctrl-c' INT; touch ready; await never");
  type("sweep run s.yaml; echo status $?");
  ASSERT_TRUE(wait_for_file("ready"));
  tmux("send-keys C-c");
  ASSERT_TRUE(wait_for_file("got-sigterm"));
  tmux("send-keys C-c");
  ASSERT_TRUE(shows("status 130"));
  EXPECT_EQ(sql("SELECT trial, state, reason, signal FROM attempts"), "0|interrupted|stopped|9");
  EXPECT_FALSE(folder_.has("saw-ctrl-c"));
}

TEST_F(OnATerminal, CtrlZSuspendsTheWholeTreeAndItsClock) {
  write_sweep("parameters: {x: 1}",
              "mkfifo go; echo $$ > leader; setsid sh -c 'echo $$ > daemon; touch ready; exec sleep 1000' & "
              "read line < go; report 1 1");
  const Seconds began = monotonic_seconds();
  type("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  tmux("send-keys C-z");
  ASSERT_TRUE(shows("Stopped"));
  ASSERT_TRUE(eventually([&] { return is_suspended("leader") && is_suspended("daemon"); }));
  const Seconds pause = hold_pause(began);
  EXPECT_THAT(output_of("sweep status"), HasSubstr("1 running"));
  type("fg");
  ASSERT_TRUE(eventually([&] { return !is_suspended("daemon"); }));
  folder_.write("go", "\n");
  ASSERT_TRUE(shows("finished"));
  const Seconds time_outside_pause = monotonic_seconds() - began - pause;
  EXPECT_EQ(sql("SELECT state FROM trials"), "completed");
  EXPECT_LE(std::stod(sql("SELECT seconds FROM trials")), time_outside_pause);
}

TEST_F(OnATerminal, ClosingTheTerminalInterruptsTheSweep) {
  write_sweep("parameters: {x: [1, 2]}", "trap 'touch saved; exit' TERM; touch ready; await never");
  type("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  tmux("kill-server");
  ASSERT_TRUE(eventually([&] { return survivors().empty(); }));
  EXPECT_EQ(sql("SELECT trial, state, reason FROM trials"), "0|interrupted|stopped");
  EXPECT_TRUE(folder_.has("saved"));
}

TEST_F(OnATerminal, ATrialThatReadsTheTerminalFailsInsteadOfHanging) {
  write_sweep("parameters: {x: 1}", "read password < /dev/tty");
  type("sweep run s.yaml; echo status $?");
  EXPECT_TRUE(shows("status 1"));
}

TEST_F(OnATerminal, AWatchedCommandHasTheTerminalItsSizeAndItsKeys) {
  folder_.write("t.py", R"(import os, signal, sys
def show_size(*_): print("\x1b[31mcolumns", os.get_terminal_size(2).columns, sys.stdout.isatty(), "\x1b[0m")
signal.signal(signal.SIGWINCH, show_size)
open("pid", "w").write(str(os.getpid()))
show_size()
print("hello", input("name? "))
print('@sweep {"loss": 1, "seconds": 1}')
try: input("more? ")
except KeyboardInterrupt: print("saving", input("where? ")); raise)");
  type("sweep watch -- python3 t.py");
  ASSERT_TRUE(shows("columns 80 True\nname?")) << screen();
  EXPECT_THAT(tmux("capture-pane -p -e"), HasSubstr("\x1b[31mcolumns"));
  tmux("resize-window -x 90");
  ASSERT_TRUE(shows("columns 90")) << screen();
  type("Ada");
  ASSERT_TRUE(shows("more?")) << screen();
  tmux("send-keys C-z");
  ASSERT_TRUE(shows("Stopped"));
  EXPECT_TRUE(is_suspended("pid"));
  type("fg; echo status $?");
  ASSERT_TRUE(eventually([&] { return !is_suspended("pid"); }));
  tmux("send-keys C-c");
  ASSERT_TRUE(shows("where?")) << screen();
  type("here");
  ASSERT_TRUE(shows("\nNext: sweep show 0")) << screen();
  EXPECT_THAT(screen(), ::testing::AllOf(HasSubstr("hello Ada\n"), HasSubstr("saving here")));
  EXPECT_EQ(sql("SELECT state, signal FROM attempts"), "interrupted|2");
}

}  // namespace
}  // namespace sweep::test
