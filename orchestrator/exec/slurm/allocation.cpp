#include "orchestrator/exec/slurm/allocation.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/slurm/login_node.h"

namespace sweep::slurm {
namespace {

std::int64_t number_in_variable(const char* name) {
  return parse_integer(environment_variable(name).value_or("")).value_or(0);
}

// "a[1-3,7],b" has five.
std::int64_t count_hosts(const std::string& list) {
  static const RE2 kPart(R"([^\[,]*(?:\[([^\]]*)\]|(,)))");
  std::int64_t total = 0;
  std::int64_t in_name = 1;
  std::string ranges;
  std::string comma;
  for (re2::StringPiece rest(list); RE2::Consume(&rest, kPart, &ranges, &comma);) {
    if (!comma.empty()) {
      total += std::exchange(in_name, 1);
      continue;
    }
    std::int64_t in_brackets = 0;
    for (const std::string_view range : split(ranges, ',')) {
      const std::vector<std::string_view> ends = split(range, '-');
      in_brackets += parse_integer(ends.back()).value_or(0) - parse_integer(ends.front()).value_or(0) + 1;
    }
    in_name *= in_brackets;
  }
  return total + in_name;
}

// "gpu:a100:2(IDX:0-1),gpu:1(IDX:3),tmp:9(CNT:9)" has three.
int count_gpus(const std::string& resources) {
  static const RE2 kIndices(R"((?:^|,)gpu[^(,]*\(IDX:([0-9,-]+)\))");
  int gpus = 0;
  std::string indices;
  for (re2::StringPiece rest(resources); RE2::FindAndConsume(&rest, kIndices, &indices);)
    gpus += static_cast<int>(count_hosts("[" + indices + "]"));
  return gpus;
}

std::string job_details(const std::string& job) {
  constexpr Seconds kTimeout = 60;
  EventLoop loop;
  std::string details;
  const auto call = this_login_node(loop)->run(
      {{"scontrol", "--details", "show", "job", job}, {"SCONTROL_FEDERATION"}, kTimeout},
      [&](const CommandResult& result) {
        details = result.output;
        loop.quit();
      });
  loop.run();
  return details;
}

struct StepRequest {
  int cpus = 1;
  int gpus = 0;
  std::optional<std::int64_t> mebibytes;

  std::int64_t room_in(const std::vector<AllocatedNode>& nodes) const {
    std::int64_t steps = 0;
    for (const AllocatedNode& node : nodes) {
      steps +=
          std::min<std::int64_t>({node.cpus / cpus, gpus > 0 ? node.gpus / gpus : node.cpus,
                                  mebibytes && node.mebibytes > 0 ? node.mebibytes / *mebibytes : node.cpus});
    }
    return steps;
  }
};

// A step that names no GPUs takes all those of its node, so that no other step can run there.
int gpus_for_each(const SweepSpec& spec, const std::vector<AllocatedNode>& nodes,
                  std::vector<std::string>& warnings) {
  if (spec.gpus) return static_cast<int>(*spec.gpus);
  const auto with_gpus =
      std::ranges::count_if(nodes, [](const AllocatedNode& node) { return node.gpus > 0; });
  if (with_gpus == 0 || spec.jobs <= with_gpus) return 0;
  warnings.emplace_back(
      "the file has no 'gpus', so each trial gets one of this allocation's; 'gpus: 0' gives it none");
  return 1;
}

// With GPUs and no 'threads', a trial gets the CPUs that came with them.
int cpus_for_each(const SweepSpec& spec, const std::vector<AllocatedNode>& nodes, int gpus) {
  std::optional<int> fewest;
  for (const AllocatedNode& node : nodes) {
    if (gpus > 0 && node.gpus >= gpus)
      fewest = std::min(fewest.value_or(INT32_MAX), node.cpus / (node.gpus / gpus));
  }
  return spec.threads.value_or(std::max(1, fewest.value_or(1)));
}

[[noreturn]] void refuse_steps(const SweepSpec& spec, const StepRequest& request,
                               const std::vector<AllocatedNode>& nodes) {
  const std::string lack =
      StepRequest{request.cpus}.room_in(nodes) == 0
          ? fmt::format("{} CPUs for a trial; ask for more, or lower 'threads'", request.cpus)
      : StepRequest{request.cpus, request.gpus}.room_in(nodes) == 0
          ? fmt::format("{} for a trial; ask for more with --gres, or lower 'gpus'",
                        count_with_noun(request.gpus, "GPU"))
          : fmt::format("{} for a trial; ask for more with --mem, or lower 'memory'",
                        format_size(spec.limits.memory_bytes.value_or(0)));
  throw EnvironmentError("no node of this allocation has " + lack);
}

}  // namespace

std::optional<std::int64_t> mebibytes_of(const SweepSpec& spec) {
  const auto bytes = spec.limits.memory_bytes;
  return bytes ? std::optional(((*bytes - 1) >> 20) + 1) : std::nullopt;
}

std::vector<AllocatedNode> read_allocation(std::string_view cpus_by_node, std::string_view details) {
  static const RE2 kNodes(R"(\s+Nodes=(\S+) CPU_IDs=\S* Mem=(\d+) GRES(?:_IDX)?=(\S*).*)");
  std::vector<AllocatedNode> nodes;
  for (const std::string_view group : split(cpus_by_node, ',')) {
    const std::vector<std::string_view> parts = split(group.substr(0, group.find(')')), '(');
    const auto count = parts.size() == 2 && parts[1].starts_with('x') ? parse_integer(parts[1].substr(1)) : 1;
    const std::int64_t cpus = parse_integer(parts[0]).value_or(0);
    const std::int64_t memory =
        std::max(number_in_variable("SLURM_MEM_PER_NODE"), cpus * number_in_variable("SLURM_MEM_PER_CPU"));
    nodes.insert(nodes.end(), static_cast<std::size_t>(count.value_or(1)),
                 {static_cast<int>(cpus), 0, memory});
  }
  auto node = nodes.begin();
  for (const std::string_view line : split(details, '\n')) {
    std::string hosts;
    std::int64_t mebibytes = 0;
    std::string resources;
    if (!RE2::FullMatch(std::string(line), kNodes, &hosts, &mebibytes, &resources)) continue;
    for (std::int64_t left = count_hosts(hosts); left > 0 && node != nodes.end(); --left, ++node) {
      node->gpus = count_gpus(resources);
      if (mebibytes > 0) node->mebibytes = mebibytes;
    }
  }
  return nodes;
}

std::vector<AllocatedNode> this_allocation() {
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
  const std::string details = job_details(environment_variable("SLURM_JOB_ID").value_or(""));
  std::vector<AllocatedNode> nodes = read_allocation(*cpus, details);
  if (details.find("CPU_IDs=") == std::string::npos) {
    for (AllocatedNode& node : nodes) node.gpus = static_cast<int>(number_in_variable("SLURM_GPUS_ON_NODE"));
  }
  return nodes;
}

SlotPlan plan_steps(const SweepSpec& spec, const std::vector<AllocatedNode>& nodes) {
  SlotPlan plan;
  plan.gpus = gpus_for_each(spec, nodes, plan.warnings);
  plan.threads = cpus_for_each(spec, nodes, plan.gpus);
  const StepRequest request{plan.threads, plan.gpus, mebibytes_of(spec)};
  const std::int64_t room = request.room_in(nodes);
  if (room == 0) refuse_steps(spec, request, nodes);
  plan.slots.resize(static_cast<std::size_t>(std::min<std::int64_t>(room, spec.jobs)));
  const bool has_gpus = std::ranges::any_of(nodes, [](const AllocatedNode& node) { return node.gpus > 0; });
  if (room < spec.jobs) {
    plan.warnings.push_back(fmt::format(
        "only {} of the {} jobs fit this allocation's {}CPUs and memory. To submit jobs from here, set "
        "'slurm: {{mode: jobs}}'",
        room, spec.jobs, plan.gpus > 0 ? "GPUs, " : ""));
  } else if (spec.jobs == 1 && room > 1 && (spec.gpus || !has_gpus)) {
    plan.warnings.push_back(
        fmt::format("'jobs' is 1, and this allocation has room for {0}; -j {0} uses it", room));
  }
  return plan;
}

}  // namespace sweep::slurm
