#include "orchestrator/exec/slurm/commands.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/agent_main.h"
#include "orchestrator/exec/slurm/allocation.h"
#include "orchestrator/exec/slurm/stop_request.h"

namespace sweep::slurm {
namespace {

std::vector<std::string> variables_starting(std::initializer_list<std::string_view> starts) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    if (std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); }))
      names.emplace_back(name);
  }
  return names;
}

// sbatch takes any abbreviation that is not ambiguous.
bool has_option(const std::vector<std::string>& words, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
  });
}

// A second --gres would replace the first, so our GPUs join the user's list, unless that has its own.
void add_gpus(int gpus, std::vector<std::string>& ours, std::vector<std::string>& users) {
  if (has_option(users, {"--gpus", "-G"})) return;
  const auto option = std::find_if(users.rbegin(), users.rend(), [](const std::string& word) {
    return word == "--gres" || word.starts_with("--gres=");
  });
  if (option == users.rend()) return ours.push_back(fmt::format("--gres=gpu:{}", gpus));
  std::string& list = *option == "--gres" && option != users.rbegin() ? *std::prev(option) : *option;
  static const RE2 kGpus(R"((^|[=,])(gres[:/])?(gpu|shard|mps|none)($|[:,]))");
  if (!RE2::PartialMatch(list, kGpus)) list += fmt::format(",gpu:{}", gpus);
}

// Slurm expands %j and the like, unless there is a backslash, which it then takes as an escape.
std::string as_file_pattern(const std::string& path) {
  const char special = path.find('\\') == std::string::npos ? '%' : '\\';
  std::string pattern;
  for (const char c : path) pattern.append(c == special ? 2 : 1, c);
  return pattern;
}

// Longer than `timeout`, which must come first: it fails a trial, whereas Slurm's limit only interrupts it.
std::optional<Seconds> job_time(const SweepSpec& spec) {
  constexpr Seconds kStartAndEnd = 120;
  if (!spec.limits.timeout) return spec.slurm->time;
  return std::min(*spec.limits.timeout + spec.limits.grace + kStartAndEnd,
                  spec.slurm->time.value_or(HUGE_VAL));
}

}  // namespace

bool runs_as_steps(const SweepSpec& spec) {
  using enum SlurmSettings::Mode;
  return spec.slurm && (spec.slurm->mode == kAuto ? environment_variable("SLURM_JOB_ID").has_value()
                                                  : spec.slurm->mode == kSteps);
}

std::vector<std::string> job_request(const SweepSpec& spec) {
  const SlurmSettings& settings = *spec.slurm;
  std::vector<std::string> words;
  std::vector<std::string> users = settings.options;
  // Slurm refuses a job that gives its CPUs, or its memory, in two ways. Without a number, the site's default
  // applies.
  if (spec.threads && !has_option(users, {"--cpus-per-g"}))
    words.push_back(fmt::format("--cpus-per-task={}", *spec.threads));
  if (const auto mebibytes = mebibytes_of(spec); mebibytes && !has_option(users, {"--mem-per-"}))
    words.push_back(fmt::format("--mem={}M", *mebibytes));
  if (spec.gpus > 0) add_gpus(static_cast<int>(*spec.gpus), words, users);
  if (settings.partition) words.push_back("--partition=" + *settings.partition);
  if (settings.account) words.push_back("--account=" + *settings.account);
  if (const auto time = job_time(spec)) words.push_back(fmt::format("--time={:.0f}", std::ceil(*time / 60)));
  words.insert(words.end(), users.begin(), users.end());
  return words;
}

SlotPlan plan_cluster_slots(const SweepSpec& spec) {
  for (const char* name : {runs_as_steps(spec) ? "srun" : "sbatch", "squeue", "scancel"})
    require_command(name);
  if (runs_as_steps(spec)) return plan_steps(spec, this_allocation());
  SlotPlan plan{std::vector<Variables>(static_cast<std::size_t>(spec.jobs)), spec.threads.value_or(0)};
  if (spec.jobs == 1)
    plan.warnings.emplace_back("'jobs' is 1, so Slurm gets one trial at a time; -j N submits more");
  return plan;
}

Commands::Commands(const SweepSpec& spec, const fs::path& sweep_folder, const std::string& created_at,
                   StepSize step)
    : spec_(spec), step_(step), folder_(mailbox_folder(sweep_folder)) {
  std::string label = spec.name.substr(0, 24);
  std::ranges::replace_if(
      label, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '-');
  name_prefix_ = fmt::format("{}-{:010x}-", label, stable_hash(sweep_folder.string() + created_at) >> 24);
}

void Commands::write_job_script() const {
  write_file(folder_ / "job.sh", "#!/bin/sh\nexec \"$@\"\n");
}

std::vector<std::string> Commands::shared_options(const char* command, const std::string& key) const {
  return {command,        "--job-name=" + name_prefix_ + key, "--nodes=1", "--ntasks=1",
          "--export=ALL", "--chdir=" + spec_.workdir.string()};
}

void Commands::add_agent(std::vector<std::string>& words, const std::string& key) const {
  std::ranges::move(agent_command(program_, folder_, key, spec_.slurm->file_wait), std::back_inserter(words));
}

CommandLine Commands::sbatch(const std::string& key) const {
  // An interrupted trial gets a new job from us, with the next attempt's number.
  CommandLine call{shared_options("sbatch", key),
                   variables_starting(
                       {"SBATCH_WAIT", "SBATCH_ARRAY", "SBATCH_ERROR", "SBATCH_CLUSTERS", "SBATCH_SIGNAL"})};
  call.words.insert(call.words.end(),
                    {"--parsable", "--no-requeue", "--open-mode=append",
                     "--output=" + as_file_pattern(remote::Mailbox(folder_, key).output())});
  std::ranges::move(job_request(spec_), std::back_inserter(call.words));
  call.words.push_back(folder_ / "job.sh");
  add_agent(call.words, key);
  // If we run inside an allocation, its variables must not be mistaken for the new job's.
  if (environment_variable("SLURM_JOB_ID")) {
    std::vector<std::string> inherited = variables_starting({"SLURM_", "CUDA_VISIBLE_DEVICES"});
    std::erase_if(inherited, [](const std::string& name) {
      return name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS";
    });
    std::ranges::move(inherited, std::back_inserter(call.hidden_variables));
  }
  return call;
}

std::string Commands::request_hint() const {
  return fmt::format(
      "We asked for: {}\nThose come from 'threads', 'memory', 'gpus' and 'slurm' in the sweep file, and "
      "--time also from "
      "'timeout', unless 'slurm.time' is shorter. `sinfo -o '%P %c %m %G %l'` shows what each partition has.",
      job_request(spec_).empty() ? "the defaults" : shell_line(job_request(spec_)));
}

CommandLine Commands::srun(const std::string& key) const {
  CommandLine call{shared_options("srun", key),
                   variables_starting({"SLURM_NTASKS_PER_", "SLURM_TRES_PER_TASK", "SLURM_CPUS_PER_",
                                       "SLURM_CPU_BIND", "SLURM_OVER"}),
                   std::nullopt};
  call.words.insert(call.words.end(),
                    {fmt::format("--cpus-per-task={}", step_.cpus), "--exclusive", "--mpi=none"});
  const auto hide = [&](std::string_view start) {
    std::ranges::move(variables_starting({start}), std::back_inserter(call.hidden_variables));
  };
  if (const auto mebibytes = mebibytes_of(spec_)) {
    call.words.push_back(fmt::format("--mem={}M", *mebibytes));
    hide("SLURM_MEM_PER_");
  } else if (variables_starting({"SLURM_MEM_PER_"}) != std::vector<std::string>{"SLURM_MEM_PER_CPU"}) {
    hide("SLURM_MEM_PER_");  // srun refuses to start if two of them are set
    // Otherwise the first step on a node would hold all the job's memory there, and the next would wait.
    call.words.emplace_back("--mem=0");
  }
  if (spec_.gpus || step_.gpus > 0) hide("SLURM_GPUS");
  if (step_.gpus > 0) call.words.push_back(fmt::format("--gres=gpu:{}", step_.gpus));
  if (spec_.gpus == 0) call.words.emplace_back("--gres=none");
  add_agent(call.words, key);
  return call;
}

// A user's SQUEUE_ and SCANCEL_ variables could hide jobs, or make scancel ask for confirmation.
CommandLine Commands::squeue() {
  return {{"squeue", "--noheader", "--all", "--states=all", fmt::format("--user={}", ::getuid()),
           "--format=%i|%T|%j|%r"},
          variables_starting({"SQUEUE_"})};
}

CommandLine Commands::scancel(const std::vector<std::string>& jobs) {
  CommandLine call{{"scancel"}, variables_starting({"SCANCEL_"})};
  call.words.insert(call.words.end(), jobs.begin(), jobs.end());
  return call;
}

}  // namespace sweep::slurm
