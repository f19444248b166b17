#include "orchestrator/exec/local/slots.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/platform/sensors/cpus.h"
#include "orchestrator/platform/sensors/gpus.h"

namespace sweep {
namespace {

constexpr std::array kThreadVariables = {"OMP_NUM_THREADS",        "MKL_NUM_THREADS",
                                         "OPENBLAS_NUM_THREADS",   "NUMEXPR_NUM_THREADS",
                                         "TF_NUM_INTRAOP_THREADS", "SWEEP_THREADS"};

int fit_jobs_to_gpus(const SweepSpec& spec, int gpus, std::vector<std::string>& warnings) {
  const double each = spec.gpus.value_or(0);
  if (each == 0) return spec.jobs;
  // 0.33 and 0.334 both mean a third.
  const int room = each < 1 ? gpus * static_cast<int>(1.01 / each) : gpus / static_cast<int>(each);
  const std::string situation =
      fmt::format("with 'gpus: {}' and {} visible", each, count_with_noun(gpus, "GPU"));
  if (room == 0) {
    throw EnvironmentError(fmt::format(
        "no trial fits {}; check nvidia-smi and CUDA_VISIBLE_DEVICES, or remove 'gpus'", situation));
  }
  if (room < spec.jobs)
    warnings.push_back(fmt::format("only {} of the {} jobs fit {}", room, spec.jobs, situation));
  return std::min(room, spec.jobs);
}

Variables gpu_variables(double each, std::size_t slot, const std::vector<std::string>& gpus) {
  if (each > 0 && each < 1) {
    // By default, TensorFlow and JAX take most of the device's memory as they start.
    Variables variables = {{"CUDA_VISIBLE_DEVICES", gpus[slot % gpus.size()]}};
    for (const auto& [name, value] :
         Variables{{"TF_FORCE_GPU_ALLOW_GROWTH", "true"}, {"XLA_PYTHON_CLIENT_PREALLOCATE", "false"}}) {
      variables[name] = environment_variable(name).value_or(value);
    }
    return variables;
  }
  const auto count = static_cast<std::ptrdiff_t>(each);
  const auto first = gpus.begin() + static_cast<std::ptrdiff_t>(slot) * count;
  return {{"CUDA_VISIBLE_DEVICES", join({first, first + count}, ",")}};
}

}  // namespace

SlotPlan plan_slots(const SweepSpec& spec, int usable_cpus, const std::vector<std::string>& gpus) {
  SlotPlan plan;
  const int jobs = fit_jobs_to_gpus(spec, static_cast<int>(gpus.size()), plan.warnings);
  const auto users_choice = parse_integer(effective_variable(spec.env, "OMP_NUM_THREADS").value_or(""));
  plan.threads = spec.threads.value_or(
      static_cast<int>(std::clamp<std::int64_t>(users_choice.value_or(usable_cpus / jobs), 1, 1 << 16)));

  for (std::size_t slot = 0; slot < static_cast<std::size_t>(jobs); ++slot) {
    Variables& variables =
        plan.slots.emplace_back(spec.gpus ? gpu_variables(*spec.gpus, slot, gpus) : Variables());
    for (const std::string name : kThreadVariables) {
      if (spec.threads || name.starts_with("SWEEP") || !environment_variable(name))
        variables[name] = std::to_string(plan.threads);
    }
  }
  return plan;
}

SlotPlan plan_local_slots(const SweepSpec& spec) {
  return plan_slots(spec, usable_cpus(), spec.gpus ? visible_gpus(spec.env) : std::vector<std::string>());
}

}  // namespace sweep
