#include "orchestrator/exec/slurm/replies.h"

#include <algorithm>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"

namespace sweep::slurm {
namespace {

using Phrases = std::initializer_list<std::string_view>;

bool contains_any(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return text.find(phrase) != std::string_view::npos; });
}

bool is_any(std::string_view text, Phrases words) {
  return std::ranges::count(words, text) > 0;
}

bool is_job_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool is_controller_unreachable(const CommandResult& result) {
  return !result.code ||
         contains_any(result.output, {"Unable to contact", "timed out", "Zero Bytes", "Transport endpoint",
                                      "Connection re", "temporarily", "standby mode", "Communication ",
                                      "authentication error", "Munge e", "Rate limit"});
}

bool exceeds_allocation(const CommandResult& srun) {
  return contains_any(srun.output, {"Step limit", "Memory required", "More processors", "Invalid generic",
                                    "Insufficient GRES"});
}

Submission read_submission(const CommandResult& sbatch) {
  using enum Submission::Outcome;
  if (sbatch.code == 0) {
    // A site's own messages may come before or after "ID" or "ID;CLUSTER".
    for (const std::string_view line : split(sbatch.output, '\n')) {
      if (const std::string_view id = trim(split(line, ';').front()); is_job_id(id))
        return {kAccepted, std::string(id)};
    }
    return {kUnanswered};
  }
  if (contains_any(sbatch.output, {"MaxSubmit", "SubmitJobs"})) return {kOverLimit};
  if (contains_any(sbatch.output, {"inactive or drain", "queue full", "create job record", "MaxJobCount"}))
    return {kClosed};
  return {is_controller_unreachable(sbatch) ? kUnanswered : kRefused};
}

bool ListedJob::is_over() const {
  return is_any(state, {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                        "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
}

bool ListedJob::is_waiting() const {
  return state == "PENDING" || state.starts_with("REQUEUE") || state == "SPECIAL_EXIT";
}

bool ListedJob::can_never_start() const {
  return contains_any(reason, {"PerJob", "PerNode", "QOSMin"}) ||
         is_any(reason, {"PartitionConfig", "PartitionTimeLimit", "BadConstraints", "AccountNotAllowed",
                         "QOSNotAllowed", "DependencyNeverSatisfied", "MaxMemPerLimit", "InvalidQOS"});
}

bool ListedJob::is_ordinary_queueing() const {
  return is_any(reason, {"Priority", "Resources"});
}

bool ListedJob::has_transient_reason() const {
  // Without accounting, Slurm may show InvalidAccount for a job that then runs.
  return is_any(reason, {"None", "Prolog", "BeginTime", "Cleaning", "SchedDefer", "InvalidAccount"});
}

std::vector<ListedJob> read_listing(std::string_view squeue, std::string_view name_prefix) {
  std::vector<ListedJob> jobs;
  for (const std::string_view line : split(squeue, '\n')) {
    const std::vector<std::string_view> cells = split(trim(line), '|');
    if (cells.size() < 4 || !is_job_id(cells[0]) || !cells[2].starts_with(name_prefix)) continue;
    jobs.push_back({std::string(cells[0]), std::string(cells[1]),
                    std::string(cells[2].substr(name_prefix.size())), std::string(cells[3])});
  }
  return jobs;
}

// The output is searched too, since without accounting Slurm forgets a job minutes after its end.
std::optional<Reason> JobEnd::reason() const {
  const std::string all = state + ' ' + output;
  if (contains_any(all, {"DUE TO TIME LIMIT", "TIMEOUT", "DEADLINE"})) return Reason::kTimeLimit;
  if (contains_any(all, {"PREEMPT", "REQUEUE"})) return Reason::kPreempted;
  if (contains_any(all, {"NODE_FAIL", "BOOT_FAIL", "NODE FAILURE", "Node failure"}))
    return Reason::kNodeFailure;
  if (contains_any(all, {"OUT_OF_MEMORY", "oom-kill", "oom_kill", "Out Of Memory", "memory limit"}))
    return Reason::kMemory;
  if (contains_any(all, {"CANCELLED"})) return Reason::kCancelled;
  return std::nullopt;
}

std::string JobEnd::describe() const {
  // The banner with which Slurm ends a job is enough.
  const auto banner = output.find("*** ");
  if (const auto end = output.find(" ***", banner);
      end != std::string::npos && !contains_any(output, {"oom", "memory"}))
    return "Slurm says " + output.substr(banner + 4, end - banner - 4);
  const std::string said = state.empty() ? "Slurm no longer lists it" : "Slurm says " + state;
  return output.empty() ? said : said + ": " + output;
}

std::string error_text(const CommandResult& result) {
  const std::string summary = summarize_output(result.output);
  return summary.empty() ? "no answer" : summary;
}

std::string summarize_output(std::string_view output) {
  constexpr std::size_t kMaxBytes = 4096;
  std::string summary(trim(last_lines(output.substr(output.size() - std::min(output.size(), kMaxBytes)), 6)));
  std::ranges::replace(summary, '\n', ' ');
  return summary;
}

}  // namespace sweep::slurm
