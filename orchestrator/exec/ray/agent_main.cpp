#include "orchestrator/exec/ray/agent_main.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/exec/remote/agent.h"
#include "orchestrator/platform/line_reader.h"

namespace sweep::ray {
namespace {

struct NodePaths {
  fs::path home;    // stands for the sweep's folder
  fs::path bundle;  // has our program in bin/, the snapshot in code/, and Python packages in site-packages/
  fs::path code_root;        // what the snapshot mirrors, on the orchestrator's host
  fs::path workdir;          // the original if this node has it, and otherwise within the snapshot
  std::string library_path;  // the node's own LD_LIBRARY_PATH
};

// An absolute path in the sweep file is one of the orchestrator's host.
std::string word_on_node(const std::string& word, const NodePaths& paths) {
  const fs::path path = word;
  if (!path.is_absolute()) return word;
  const fs::path code = paths.bundle / "code";
  const fs::path copy = (code / path.lexically_relative(paths.code_root)).lexically_normal();
  std::error_code ignored;
  const bool runs_in_copy = paths.workdir.string().starts_with(code.string());
  return runs_in_copy && copy.string().starts_with(code.string()) && fs::is_regular_file(copy, ignored)
             ? copy.string()
             : word;
}

LoadedSweep load_on_node(const remote::TrialRequest& request, const NodePaths& paths) {
  SweepSource source = request.source;
  source.snapshot.folder = paths.bundle / "code";
  const auto set = [&](const char* key, const Value& value) {
    source.overrides.push_back(fmt::format("{}={}", key, value.json()));
  };
  set("workdir", paths.workdir.string());
  if (!request.config_file.empty()) set("config_file", word_on_node(request.config_file, paths));
  const SweepSpec written = load_sweep(source, Purpose::kPlan).spec;
  if (!written.program.empty()) set("program", word_on_node(written.program, paths));
  std::vector<std::string> command = written.command;
  for (std::string& word : command) word = word_on_node(word, paths);
  // Only a saved function brings packages. Its command names the notebook's Python, which the user did not
  // choose.
  const fs::path packages = paths.bundle / "site-packages";
  if (fs::exists(packages) && !fs::exists(command.front())) command.front() = "${interpreter}";
  if (command != written.command) set("command", command);

  LoadedSweep sweep = load_sweep(source, Purpose::kRun);
  sweep.spec.name = request.sweep_name;
  if (fs::exists(packages)) {
    std::string& search_path = sweep.spec.env["PYTHONPATH"];
    search_path += (search_path.empty() ? "" : ":") + packages.string();
  }
  return sweep;
}

class SlotAgent {
 public:
  explicit SlotAgent(NodePaths paths) : paths_(std::move(paths)) {}

  void run() {
    LineReader input;
    const auto watch = loop_.when_readable(STDIN_FILENO, [&] {
      if (!input.read(STDIN_FILENO, [this](std::string_view line) { on_line(line); })) loop_.quit();
    });
    loop_.run();
  }

 private:
  void on_line(std::string_view line) {
    using enum remote::ControlCommand;
    if (line == "stop" || line == "kill") return agent_.value().obey(line == "stop" ? kStop : kKill);
    const remote::TrialRequest request = remote::decode_request(line).value();
    if (!agent_) set_up(request);
    agent_->start(request.trial);
  }

  // All the requests of a slot are of one run.
  void set_up(const remote::TrialRequest& request) {
    remote::require_known_version(request);
    sweep_ = load_on_node(request, paths_);
    // Of the programs that trials run, only ours needs the libraries that came with us.
    const bool runs_worker = sweep_.program.script == paths_.bundle / "bin/sweep-worker";
    agent_.emplace(
        loop_, sweep_,
        remote::Agent::Setup{
            .node = {host_name(), std::nullopt, sweep_.spec.threads.value_or(1)},
            .sweep_folder = paths_.home,
            .variables = runs_worker ? Variables() : Variables{{"LD_LIBRARY_PATH", paths_.library_path}},
            .send = [](const remote::Event& event) { try_write(STDOUT_FILENO, remote::encode(event)); }});
  }

  NodePaths paths_;
  EventLoop loop_;
  LoadedSweep sweep_;
  std::optional<remote::Agent> agent_;
};

}  // namespace

int agent_main(const std::vector<std::string>& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    SlotAgent({arguments.at(2), arguments.at(3), arguments.at(4), arguments.at(5), arguments.at(6)}).run();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", describe_error(error));
    return 3;
  }
}

}  // namespace sweep::ray
