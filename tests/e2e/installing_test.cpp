#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using Installing = Project;

TEST_F(Installing, WorksFromAnyPrefixAndAfterAMove) {
  output_of("cmake --install " + shell_word(build_folder().string()) +
            " --prefix first && mv first 'a b' && mkdir empty");
  output_of("cd empty && PATH=\"$PWD/../a b/bin\" && sweep init && sweep run sweep.yaml --set run_cap=1");
  EXPECT_THAT(output_of("sweep show 0 --db empty/sweeps.db"), HasSubstr("completed"));
  for (const std::string file : {"bash-completion/completions/sweep", "zsh/site-functions/_sweep",
                                 "fish/vendor_completions.d/sweep.fish", "doc/cleansweep/docs/worker.md"})
    EXPECT_TRUE(folder_.has("a b/share/" + file)) << file;
  for (const auto& [page, words] :
       {std::pair("sweep", "sweep top --pareto val_accuracy,seconds"), {"sweep-worker", "--data=SOURCE"}}) {
    const Result man = sh("groff -man -ww -Tutf8 -P-cbou 'a b'/share/man/man1/" + std::string(page) + ".1");
    EXPECT_EQ(man.err, "");
    EXPECT_THAT(man.out, HasSubstr(words));
  }
}

class Completion : public Project, public ::testing::WithParamInterface<std::string> {};

TEST_P(Completion, CompletesWordsInARealShell) {
  const std::map<std::string, std::pair<std::string, std::string>> shells = {
      {"bash", {"bash --norc", "source <(sweep completion bash)"}},
      {"zsh", {"zsh -f", "autoload compinit; compinit -u; source <(sweep completion zsh)"}},
      {"fish", {"fish --no-config", "sweep completion fish | source"}}};
  write_sweep("name: my-grid\nparameters: {x: 1}", "report 1 1");
  output_of("sweep run s.yaml --db other.db");
  const auto& [shell, setup] = shells.at(GetParam());
  const auto type = [&](const std::string& keys) { output_of("tmux -S socket send-keys " + keys); };
  const auto shows = [&](const std::string& text) {
    return eventually(
        [&] { return output_of("tmux -S socket capture-pane -p").find(text) != std::string::npos; });
  };
  output_of("tmux -S socket -f /dev/null new-session -d -x 200 -y 50 " + shell);
  type(shell_word(setup + "; echo set'up'") + " Enter");
  ASSERT_TRUE(shows("setup"));
  // A Z after the tab marks the cursor, since fish also shows suggestions that it has not inserted.
  for (const auto& [typed, completed] :
       std::map<std::string, std::string>{{"sweep imp", "sweep importance "},
                                          {"sweep top --pare", "sweep top --pareto "},
                                          {"sweep top --format=j", "sweep top --format=json "},
                                          {"sweep run s.y", "sweep run s.yaml "},
                                          {"sweep run --set jobs=1 s.y", "jobs=1 s.yaml "},
                                          {"sweep plan ~/s.y", "/s.yaml "},
                                          {"sweep top --db other.db --pareto loss,s", "loss,seconds "},
                                          {"sweep list --db=other.db.", "sweep list --db=other.db.d/"},
                                          {"sweep top --db other.db --sweep m", "--sweep my-grid "},
                                          {"sweep top --db=other.db --by l", "--by loss "}}) {
    type("C-u " + shell_word(typed) + " Tab Z");
    ASSERT_TRUE(shows(completed + "Z")) << output_of("tmux -S socket capture-pane -p");
  }
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, ::testing::Values("bash", "zsh", "fish"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace sweep::test
