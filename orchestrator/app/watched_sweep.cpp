#include "orchestrator/app/watched_sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/recovery.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/store/code.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {
namespace {

// The doctor compares trials that differ only in a parameter of this name.
constexpr const char* kRunParameter = "run";

std::string describe_command(const WatchRequest& request) {
  return printable(shell_line(request.command));
}

bool is_sweep_of(const StoredSweep& sweep, const WatchRequest& request) {
  std::error_code ignored;
  return sweep.run.source.is_watched && sweep.description == describe_command(request) &&
         fs::equivalent(sweep.run.source.path.parent_path(), ".", ignored);
}

// "watch-train" for `python train.py`, or for `python -m train`.
std::string usual_name(const std::vector<std::string>& command) {
  constexpr std::size_t kMaxLetters = 40;
  auto word = std::ranges::find_if(
      command, [](const std::string& each) { return each.ends_with(".py") || each == "-m"; });
  if (word != command.end() && *word == "-m") ++word;
  if (word == command.end())
    word = command.begin() + (command.size() > 1 && command[1].ends_with(".sh") ? 1 : 0);
  const fs::path path = *word;
  std::string name =
      (path.extension() == ".py" || path.extension() == ".sh" ? path.stem() : path.filename()).string();
  std::erase_if(name, [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_' && letter != '.' && letter != '-';
  });
  return name.empty() ? "watch" : "watch-" + name.substr(0, kMaxLetters);
}

// The same command may be running already, on another GPU. Then this run starts a sweep of its own.
std::string choose_name(Database& database, const WatchRequest& request,
                        const std::vector<std::string>& busy) {
  const std::vector<StoredSweep> sweeps = list_sweeps(database);
  const auto is_free = [&](const std::string& name) { return std::ranges::count(busy, name) == 0; };
  const auto earlier = std::find_if(sweeps.rbegin(), sweeps.rend(), [&](const StoredSweep& each) {
    return is_sweep_of(each, request) && each.activity == Activity::kIdle && is_free(each.name);
  });
  if (earlier != sweeps.rend()) return earlier->name;
  for (int number = 1;; ++number) {
    std::string name = usual_name(request.command) + (number == 1 ? "" : fmt::format("-{}", number));
    if (is_free(name) && std::ranges::count(sweeps, name, &StoredSweep::name) == 0) return name;
  }
}

SweepSource watched_source(const WatchRequest& request, std::int64_t last_run) {
  const std::string runs = last_run == 0 ? "0" : fmt::format("{{min: 0, max: {}}}", last_run);
  return {.path = "sweep watch",
          .text = fmt::format("description: {}\ncommand: {}\nparameters:\n  {}: {}\n",
                              json_quote(describe_command(request)), Value(request.command).json(),
                              kRunParameter, runs),
          .overrides = request.overrides,
          .is_watched = true};
}

WatchedSweep claim_named(Database& database, const WatchRequest& request, const std::string& name) {
  if (const std::string problem = problem_with_sweep_name(name); !problem.empty()) throw UsageError(problem);
  const auto earlier = find_sweep(database, name);
  if (earlier && !is_sweep_of(*earlier, request)) {
    // Without a name from the user, it was free a moment ago.
    if (!request.name)
      throw EnvironmentError("other runs keep taking the sweep's name; choose one with --sweep");
    throw UsageError(
        fmt::format("sweep {} holds other runs than this command's in this folder; choose another name",
                    in_quotes(name)));
  }
  const std::int64_t number = earlier ? SweepReader(database, *earlier).last_trial().value_or(-1) + 1 : 0;
  LoadedSweep sweep = load_sweep(watched_source(request, number), Purpose::kPlan);
  SweepSpec& spec = sweep.spec;
  spec.name = name;
  spec.command = request.command;  // YAML cannot hold every byte
  Claim claim = claim_sweep(database, spec, {.accept_changes = true});
  record_run_code(database, claim.sweep, {}, uncommitted_diff(spec.workdir));
  recover_lost_epochs(database, spec, claim);
  const Point point = {{kRunParameter, number}};
  Trial trial{.number = claim.history.next_number,
              .key = spec.space.key_of(spec.space.locate(point).value()),
              .point = point,
              .attempts = 1};
  return {std::move(sweep), std::move(claim), std::move(trial)};
}

}  // namespace

WatchedSweep claim_watched_sweep(Database& database, const WatchRequest& request) {
  constexpr std::size_t kMaxNamesTried = 64;
  if (request.name) return claim_named(database, request, *request.name);
  // Runs that start at the same moment choose the same name, and only one gets it.
  for (std::vector<std::string> busy;;) {
    const std::string name = choose_name(database, request, busy);
    try {
      return claim_named(database, request, name);
    } catch (const EnvironmentError&) {
      busy.push_back(name);
      const auto taken = find_sweep(database, name);
      const bool is_anothers = taken && (taken->activity != Activity::kIdle || !is_sweep_of(*taken, request));
      if (!is_anothers || busy.size() == kMaxNamesTried) throw;
    }
  }
}

void refuse_if_watched(const StoredSweep& sweep) {
  if (!sweep.run.source.is_watched) return;
  throw UsageError(fmt::format(
      "sweep {} holds the runs of one command. For a sweep of a file, name it with --sweep. To run that "
      "command again: sweep watch -- {}",
      in_quotes(sweep.name), sweep.description));
}

}  // namespace sweep
