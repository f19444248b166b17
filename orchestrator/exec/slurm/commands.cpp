#include "orchestrator/exec/slurm/commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/agent_main.h"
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

// `cpus_by_node` is in the form of SLURM_JOB_CPUS_PER_NODE, such as "72(x2),36".
std::int64_t steps_that_fit(std::string_view cpus_by_node, int threads, std::optional<double> mebibytes) {
  const auto number_in = [](const char* variable) {
    return parse_integer(environment_variable(variable).value_or("")).value_or(0);
  };
  std::int64_t steps = 0;
  for (const std::string_view group : split(cpus_by_node, ',')) {
    const std::vector<std::string_view> parts = split(group.substr(0, group.find(')')), '(');
    const auto nodes = parts.size() == 2 && parts[1].starts_with('x') ? parse_integer(parts[1].substr(1)) : 1;
    const std::int64_t cpus = parse_integer(parts[0]).value_or(0);
    // Zero when it is the whole node's, or not counted.
    const std::int64_t memory =
        std::max(number_in("SLURM_MEM_PER_NODE"), cpus * number_in("SLURM_MEM_PER_CPU"));
    const std::int64_t by_memory =
        mebibytes && memory > 0 ? memory / static_cast<std::int64_t>(*mebibytes) : cpus;
    steps += std::min(cpus / threads, by_memory) * nodes.value_or(1);
  }
  return steps;
}

std::optional<double> mebibytes_of(const SweepSpec& spec) {
  const auto bytes = spec.limits.memory_bytes;
  return bytes ? std::optional(std::ceil(std::ldexp(static_cast<double>(*bytes), -20))) : std::nullopt;
}

std::vector<std::string> size_options(const SweepSpec& spec) {
  std::vector<std::string> words = {fmt::format("--cpus-per-task={}", spec.threads.value_or(1))};
  if (const auto mebibytes = mebibytes_of(spec)) words.push_back(fmt::format("--mem={:.0f}M", *mebibytes));
  if (spec.gpus > 0) words.push_back(fmt::format("--gres=gpu:{:.0f}", *spec.gpus));
  return words;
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
  std::vector<std::string> words = size_options(spec);
  if (settings.partition) words.push_back("--partition=" + *settings.partition);
  if (settings.account) words.push_back("--account=" + *settings.account);
  if (const auto time = job_time(spec)) words.push_back(fmt::format("--time={:.0f}", std::ceil(*time / 60)));
  words.insert(words.end(), settings.options.begin(), settings.options.end());
  return words;
}

SlotPlan plan_cluster_slots(const SweepSpec& spec) {
  for (const char* name : {runs_as_steps(spec) ? "srun" : "sbatch", "squeue", "scancel"})
    require_command(name);
  SlotPlan plan{std::vector<Variables>(static_cast<std::size_t>(spec.jobs)), spec.threads.value_or(1)};
  if (!runs_as_steps(spec)) {
    if (spec.jobs == 1)
      plan.warnings.emplace_back("'jobs' is 1, so Slurm gets one trial at a time; -j N submits more");
    return plan;
  }
  const auto cpus = environment_variable("SLURM_JOB_CPUS_PER_NODE");
  if (!cpus) throw EnvironmentError("'mode: steps' needs an allocation; run this under sbatch or salloc");
  // Numbers from here up are Slurm's own, such as that of salloc's shell, which holds no CPU.
  constexpr std::int64_t kFirstSpecialStep = 0xfffffff0;
  const std::int64_t step = parse_integer(environment_variable("SLURM_STEP_ID").value_or("")).value_or(-1);
  if (step >= 0 && step < kFirstSpecialStep) {
    throw EnvironmentError(
        "this runs under srun, whose step holds the CPUs that trials would wait for. Start it from sbatch or "
        "salloc without srun, or add --set executor=local for this node, or --set slurm.mode=jobs");
  }
  const std::int64_t capacity = steps_that_fit(*cpus, plan.threads, mebibytes_of(spec));
  if (capacity == 0 && steps_that_fit(*cpus, plan.threads, std::nullopt) > 0) {
    throw EnvironmentError(fmt::format(
        "no node of this allocation has {} for a trial; ask for more with --mem, or lower 'memory'",
        format_size(*spec.limits.memory_bytes)));
  }
  if (capacity == 0) {
    throw EnvironmentError(fmt::format(
        "no node of this allocation has {} CPUs for a trial (it has {}); ask for more, or lower 'threads'",
        plan.threads, *cpus));
  }
  if (capacity < spec.jobs) {
    plan.warnings.push_back(fmt::format(
        "only {} of the {} jobs fit this allocation's CPUs and memory. To submit jobs from here, set "
        "'slurm: {{mode: jobs}}'",
        capacity, spec.jobs));
    plan.slots.resize(static_cast<std::size_t>(capacity));
  } else if (spec.jobs == 1 && capacity > 1 && !spec.gpus) {
    plan.warnings.push_back(
        fmt::format("'jobs' is 1, and this allocation has CPUs for {0}; -j {0} uses them", capacity));
  }
  return plan;
}

Commands::Commands(const SweepSpec& spec, const fs::path& sweep_folder, const std::string& created_at)
    : spec_(spec), folder_(mailbox_folder(sweep_folder)) {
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
    std::erase_if(inherited, [](const std::string& name) { return name.starts_with("SLURM_CONF"); });
    std::ranges::move(inherited, std::back_inserter(call.hidden_variables));
  }
  return call;
}

std::string Commands::request_hint() const {
  return fmt::format(
      "We asked for: {}\nThose come from 'threads', 'memory', 'gpus' and 'slurm' in the sweep file, and "
      "--time also from "
      "'timeout', unless 'slurm.time' is shorter. `sinfo -o '%P %c %m %G %l'` shows what each partition has.",
      shell_line(job_request(spec_)));
}

CommandLine Commands::srun(const std::string& key) const {
  CommandLine call{shared_options("srun", key),
                   variables_starting(
                       {"SLURM_NTASKS_PER_", "SLURM_TRES_PER_TASK", "SLURM_CPUS_PER_TASK", "SLURM_CPU_BIND"}),
                   std::nullopt};
  std::ranges::move(size_options(spec_), std::back_inserter(call.words));
  call.words.insert(call.words.end(), {"--exclusive", "--mpi=none"});
  const auto hide = [&](std::string_view start) {
    std::ranges::move(variables_starting({start}), std::back_inserter(call.hidden_variables));
  };
  if (spec_.limits.memory_bytes) {
    hide("SLURM_MEM_PER_");
  } else if (!environment_variable("SLURM_MEM_PER_CPU")) {
    // Otherwise the first step on a node would hold all the job's memory there, and the next would wait.
    call.words.emplace_back("--mem=0");
  }
  if (spec_.gpus) hide("SLURM_GPUS");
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
