#include "orchestrator/analysis/causes.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

// Each rule asks how much of the lost time its symptom accounts for. A missing value is NaN, which fails
// every comparison. So `x >= limit` needs the sensor, and `!(x < limit)` also passes without it.
namespace sweep {
namespace {

using enum Sensor;
using RuleResult = std::optional<Explanation>;

constexpr double kMebibyte = 1 << 20;

std::string format_percent(double share) {
  return fmt::format("{:.0f}%", 100 * std::min(share, 1.0));
}

std::string format_bytes(double bytes) {
  return format_size(static_cast<std::int64_t>(bytes));
}

class CauseRules {
 public:
  explicit CauseRules(const EpochComparison& comparison)
      : normal_(comparison.normal), slow_(comparison.slow), comparison_(comparison) {}

  // The first rule that matches wins, so a cause is tried before its symptoms: a quota makes threads wait for
  // a CPU, and swap uses the disk.
  Explanation apply() const {
    for (const auto rule :
         {&CauseRules::check_quota, &CauseRules::check_swap, &CauseRules::check_gpu_unused,
          &CauseRules::check_gpu_throttle, &CauseRules::check_gpu_contention, &CauseRules::check_run_queue,
          &CauseRules::check_steal, &CauseRules::check_thermal, &CauseRules::check_power_saving,
          &CauseRules::check_disk, &CauseRules::check_memory_growth, &CauseRules::check_more_work,
          &CauseRules::check_waiting}) {
      if (RuleResult result = (this->*rule)()) return std::move(*result);
    }
    return unexplained(slow_.resources.has(kCpu) && normal_.resources.has(kCpu)
                           ? "No single sensor accounts for the time lost."
                           : "There are no readings for these epochs.");
  }

  // A sentence on the phase that accounts for half of the time lost. Empty if none does.
  std::string describe_grown_phase() const {
    for (const auto& [name, seconds, source, origin] : slow_.phases) {
      const auto before = std::ranges::find(normal_.phases, name, &Metric::name);
      if (before != normal_.phases.end() && (seconds - before->value) / seconds_lost() >= 0.5) {
        return fmt::format(" The phase that grew is {}, from {} to {}.", in_quotes(name),
                           format_duration(before->value), format_duration(seconds));
      }
    }
    return "";
  }

 private:
  Seconds seconds_lost() const { return slow_.seconds - normal_.seconds; }
  // The fraction of the time lost that is due to an activity, given its share of a normal and of a slow
  // epoch.
  double fraction_explained(double normal_share, double slow_share) const {
    return (slow_share * slow_.seconds - normal_share * normal_.seconds) / seconds_lost();
  }
  // The same, but 0 unless the share itself rose. An epoch that only has more work to do waits longer in
  // total, and that does not explain why it is slow.
  double fraction_explained_by_rise(double normal_share, double slow_share) const {
    normal_share = std::fmax(normal_share, 0);
    return slow_share - normal_share < 0.1 ? 0 : fraction_explained(normal_share, slow_share);
  }
  double fraction_explained_by(Sensor stall) const {
    return rise_in(stall) < 0.05 ? 0 : fraction_explained(normal_.rate(stall), slow_.rate(stall));
  }
  // The fraction of the time lost that was spent running on a CPU.
  double fraction_computing() const {
    const double cores = std::max(normal_.rate(kCpu), 1.0);
    return fraction_explained(std::min(normal_.rate(kCpu) / cores, 1.0),
                              std::min(slow_.rate(kCpu) / cores, 1.0));
  }
  double rise_in(Sensor sensor) const { return slow_.rate(sensor) - normal_.rate(sensor); }
  double change_in(Sensor level) const { return slow_.gauge(level) - normal_.gauge(level); }
  bool has_more_threads() const { return slow_.gauge(kThreads) >= 1.25 * normal_.gauge(kThreads); }
  bool has_fallen(Sensor clock) const { return slow_.gauge(clock) <= 0.85 * normal_.gauge(clock); }
  bool may_have_fallen(Sensor clock) const { return has_fallen(clock) || std::isnan(change_in(clock)); }

  std::string describe_clock_drop(Sensor clock) const {
    if (!has_fallen(clock)) return "";
    return fmt::format(" Its clock fell from {:.0f} to {:.0f} MHz.", normal_.gauge(clock),
                       slow_.gauge(clock));
  }

  std::string describe_cpu_time() const {
    if (std::abs(slow_.per_epoch(kCpu) - normal_.per_epoch(kCpu)) < 0.1 * seconds_lost())
      return fmt::format("CPU time stayed near {} an epoch", format_duration(normal_.per_epoch(kCpu)));
    return fmt::format("CPU time went from {} to {} an epoch", format_duration(normal_.per_epoch(kCpu)),
                       format_duration(slow_.per_epoch(kCpu)));
  }

  std::string describe_other_programs() const {
    const std::string& names = slow_.resources.other_processes;
    return fmt::format("other programs were using {:.1f} cores{}", slow_.rate(kOtherCpu),
                       names.empty() ? "" : ": " + names);
  }

  Explanation unexplained(const std::string& what_is_known) const {
    const std::vector<std::string> missing = missing_sensors(slow_.resources);
    return {Cause::kUnexplained,
            missing.empty() || !slow_.resources.has(kCpu)
                ? what_is_known
                : fmt::format("{} Not measured: {}.", what_is_known, join(missing, ", "))};
  }

  RuleResult check_quota() const {
    if (!(fraction_explained_by_rise(normal_.share_throttled(), slow_.share_throttled()) >= 0.35)) return {};
    return {{Cause::kCpuQuota, fmt::format("Its control group had used up its CPU quota {} of the time.",
                                           format_percent(slow_.share_throttled()))}};
  }

  RuleResult check_swap() const {
    const bool faults_rose = slow_.rate(kMajorFaults) >= std::max(2 * normal_.rate(kMajorFaults), 10.0);
    const bool is_swapping = rise_in(kSwapIn) >= kMebibyte / 4;
    const double stalled = fraction_explained_by(kMemoryPressure);
    if (!faults_rose || !(stalled >= 0.3 || (is_swapping && !(stalled < 0.1)))) return {};
    std::string evidence = fmt::format("It had {:.0f} major page faults a second", slow_.rate(kMajorFaults));
    if (is_swapping)
      evidence += fmt::format(", while the machine swapped in {}/s", format_bytes(slow_.rate(kSwapIn)));
    if (stalled > 0)
      evidence += fmt::format("; work stalled for memory {} of the time",
                              format_percent(slow_.rate(kMemoryPressure)));
    return {{Cause::kSwap, evidence + "."}};
  }

  RuleResult check_gpu_unused() const {
    if (slow_.gauge(kGpuOwnProcesses) != 0 || !(normal_.gauge(kGpuOwnProcesses) > 0)) return {};
    return {{Cause::kGpuUnused, "The driver listed none of its processes on the GPU."}};
  }

  RuleResult check_gpu_throttle() const {
    using namespace gpu_reason;
    if (!slow_.resources.has(kGpuReasons) || slow_.gauge(kGpuOwnProcesses) == 0) return {};
    const auto reasons = static_cast<std::uint64_t>(slow_.gauge(kGpuReasons));
    const bool is_flagged = slow_.gauge(kGpuThrottled) >= 0.3 && may_have_fallen(kGpuClock);
    // A busy GPU is often at its power cap, so the cap counts only if the clock fell a lot.
    const bool is_capped =
        (reasons & kPowerCap) != 0 && slow_.gauge(kGpuClock) <= 0.75 * normal_.gauge(kGpuClock);
    if (!is_flagged && !is_capped) return {};
    const char* reason = !is_flagged                    ? "to stay within its power limit"
                         : (reasons & kHeat) != 0       ? "because of heat"
                         : (reasons & kPowerBrake) != 0 ? "because the power supply asked it to"
                                                        : "because of heat or power";
    const double celsius = slow_.gauge(kGpuCelsius);
    return {{Cause::kGpuThrottle, fmt::format("The GPU slowed itself {}{}.{}", reason,
                                              celsius > 0 ? fmt::format(", at {:.0f} \u00B0C", celsius) : "",
                                              describe_clock_drop(kGpuClock))}};
  }

  RuleResult check_gpu_contention() const {
    // Another process that only holds memory takes no time from ours.
    if (!(change_in(kGpuOtherProcesses) >= 0.5) || slow_.gauge(kGpuOwnProcesses) == 0 ||
        slow_.gauge(kGpuUtilization) < 0.5)
      return {};
    return {{Cause::kGpuContention,
             fmt::format("It shared its GPU with {}.", slow_.resources.gpu_other_processes)}};
  }

  RuleResult check_run_queue() const {
    const double share = slow_.share_waiting_for_cpu(normal_.rate(kCpu));
    if (!(fraction_explained_by_rise(normal_.share_waiting_for_cpu(1), share) >= 0.35)) return {};
    // If it has no more threads and gets as much CPU as before, the threads queue only because they have more
    // work.
    if (!comparison_.is_estimate && slow_.rate(kCpu) >= 0.9 * normal_.rate(kCpu) && !has_more_threads())
      return {};
    const std::string waited = fmt::format("It waited for a CPU {} of the time", format_percent(share));
    if (!slow_.resources.has(kOtherCpu))
      return unexplained(waited + ", but what was using the CPUs is not known.");
    const double sweep_cores = slow_.rate(kCpu) + slow_.rate(kSiblingCpu);
    const bool has_sweep_demand_risen = rise_in(kCpu) + rise_in(kRunQueue) + rise_in(kSiblingCpu) >= 0.5;
    if (has_sweep_demand_risen ? rise_in(kOtherCpu) >= 0.25 * std::max(sweep_cores, 1.0)
                               : slow_.rate(kOtherCpu) >= 0.25)
      return {{Cause::kCpuContention, fmt::format("{}; {}.", waited, describe_other_programs())}};
    const double siblings = slow_.rate(kSiblingCpu);
    const bool is_expected =
        siblings >= 0.1 && slow_.rate(kCpu) >= 0.6 && slow_.seconds < 2 * normal_.seconds;
    return {
        {Cause::kOversubscription,
         fmt::format(
             "{}; it had {}{}, on {}.", waited,
             count_with_noun(std::llround(slow_.gauge(kThreads)), "thread"),
             siblings >= 0.1 ? fmt::format(" and the sweep's other trials used {:.1f} cores", siblings) : "",
             count_with_noun(std::llround(slow_.gauge(kCpus)), "CPU")),
         "", is_expected}};
  }

  RuleResult check_steal() const {
    if (!(fraction_explained_by_rise(normal_.share_stolen(), slow_.share_stolen()) >= 0.35)) return {};
    return {{Cause::kCpuContention,
             fmt::format("The host gave this virtual machine's CPUs to others {} of the time.",
                         format_percent(slow_.share_stolen())),
             "Move to a dedicated host, or check the machine's CPU credits. Do not rank this trial by its "
             "time."}};
  }

  // A lower clock makes the same work take more CPU time.
  RuleResult check_thermal() const {
    const bool is_throttling =
        has_fallen(kCpuClock)
            ? slow_.gauge(kThermalEvents) > 0
            : may_have_fallen(kCpuClock) && slow_.rate(kThermalEvents) > 2 * normal_.rate(kThermalEvents);
    if (!is_throttling || !(fraction_computing() >= 0.4)) return {};
    return {{Cause::kThermal, fmt::format("The CPU throttled itself for heat {}.{}",
                                          count_with_noun(std::llround(slow_.gauge(kThermalEvents)), "time"),
                                          describe_clock_drop(kCpuClock))}};
  }

  RuleResult check_power_saving() const {
    const bool is_unplugged = change_in(kOnAcPower) <= -0.5;
    if (!is_unplugged && !(change_in(kPowerSaving) >= 0.5)) return {};
    const std::string what =
        is_unplugged ? "The machine ran on its battery." : "The machine was set to save power.";
    if (has_fallen(kGpuClock) && !has_fallen(kCpuClock))
      return {{Cause::kPowerSaving, what + " The GPU slowed down." + describe_clock_drop(kGpuClock)}};
    if (!may_have_fallen(kCpuClock) || !(fraction_computing() >= 0.4)) return {};
    return {{Cause::kPowerSaving,
             what + (has_fallen(kCpuClock) ? " The CPU slowed down." : "") + describe_clock_drop(kCpuClock)}};
  }

  RuleResult check_disk() const {
    const auto traffic = [](const EpochSummary& summary) {
      return summary.per_epoch(kRead) + summary.per_epoch(kWritten);
    };
    const double bytes_per_second = traffic(slow_) / slow_.seconds;
    const double stalled = fraction_explained_by(kIoPressure);
    const bool is_idle = fraction_computing() < 0.6;
    const bool has_grown = traffic(slow_) >= 2 * traffic(normal_);
    // Copying through the page cache costs CPU time, and stalls nothing.
    const bool is_heavy_copying =
        traffic(slow_) >= 5 * traffic(normal_) && bytes_per_second >= 100 * kMebibyte;
    const bool accounts_for_it =
        stalled >= (has_grown ? 0.2 : 0.5) || (has_grown && is_idle && std::isnan(stalled));
    if (!(bytes_per_second >= kMebibyte / 4) || !(is_heavy_copying || accounts_for_it)) return {};
    std::string evidence =
        fmt::format("It read {} and wrote {} an epoch, against a total of {} before",
                    format_bytes(slow_.per_epoch(kRead)), format_bytes(slow_.per_epoch(kWritten)),
                    format_bytes(traffic(normal_)));
    if (stalled > 0)
      evidence +=
          fmt::format("; work stalled for the disk {} of the time", format_percent(slow_.rate(kIoPressure)));
    return {{Cause::kDiskIo, evidence + ".",
             has_grown ? "" : "The disk has become slower: look for another program that uses it."}};
  }

  RuleResult check_memory_growth() const {
    if (!comparison_.grows_with_memory || !(fraction_computing() >= 0.5)) return {};
    return {{Cause::kMemoryGrowth,
             fmt::format("{}, while its memory grew from {} to {}.", describe_cpu_time(),
                         format_bytes(normal_.gauge(kAnonymous)), format_bytes(slow_.gauge(kAnonymous)))}};
  }

  RuleResult check_more_work() const {
    if (slow_.gauge(kGpuOwnProcesses) > 0 && slow_.gauge(kGpuUtilization) >= 0.7 && !has_fallen(kGpuClock)) {
      if (slow_.gauge(kGpuOtherProcesses) >= 0.5) {
        return unexplained(fmt::format("The GPU was busy, with more work of its own or for {}.",
                                       slow_.resources.gpu_other_processes));
      }
      return {{Cause::kMoreWork, fmt::format("The GPU stayed {} busy, at a steady clock.",
                                             format_percent(slow_.gauge(kGpuUtilization)))}};
    }
    if (!(fraction_computing() >= 0.6)) return {};
    if (has_fallen(kCpuClock))
      return unexplained("The CPU slowed down, with no sign of why." + describe_clock_drop(kCpuClock));
    // Programs that share a core (by hyper-threading) or a cache can halve each other's speed.
    const double newly_busy_cores = rise_in(kOtherCpu) + rise_in(kSiblingCpu);
    if (newly_busy_cores >= 0.5 && slow_.seconds < 2.2 * normal_.seconds) {
      return unexplained(
          fmt::format("{}, as {:.1f} more cores became busy. Either it did more work, or it shared cores "
                      "and caches.",
                      describe_cpu_time(), newly_busy_cores));
    }
    std::string evidence = describe_cpu_time();
    if (has_more_threads())
      evidence +=
          fmt::format(", on {:.0f} threads, up from {:.0f}", slow_.gauge(kThreads), normal_.gauge(kThreads));
    if (std::abs(change_in(kAnonymous)) < std::max(0.05 * normal_.gauge(kAnonymous), kMebibyte))
      evidence += "; memory stayed flat";
    return {{Cause::kMoreWork, evidence + "."}};
  }

  RuleResult check_waiting() const {
    if (!(fraction_computing() <= 0.4)) return {};
    if (normal_.rate(kCpu) >= 1.5 && slow_.rate(kCpu) >= 0.9 &&
        slow_.gauge(kThreads) < normal_.gauge(kThreads)) {
      return unexplained(fmt::format("It kept {:.1f} cores busy, down from {:.1f}, with fewer threads.",
                                     slow_.rate(kCpu), normal_.rate(kCpu)));
    }
    if (!slow_.resources.has(kRunQueue) && !(fraction_explained_by(kCpuPressure) < 0.3))
      return unexplained(describe_cpu_time() + ", so it waited, but whether for a CPU is not known.");
    return {{Cause::kWaiting, describe_cpu_time() + ", and it was not waiting for a CPU or a local disk."}};
  }

  const EpochSummary& normal_;
  const EpochSummary& slow_;
  const EpochComparison& comparison_;
};

}  // namespace

Explanation explain_slowdown(const EpochComparison& comparison) {
  const CauseRules rules(comparison);
  Explanation explanation =
      comparison.slow.is_mostly_unmeasured()
          ? Explanation{Cause::kUnexplained,
                        "The times that it reported are longer than the times that were measured."}
          : rules.apply();
  explanation.evidence += rules.describe_grown_phase();
  return explanation;
}

std::vector<std::string> missing_sensors(const Resources& readings) {
  constexpr std::array<std::pair<Sensor, const char*>, 14> kSensorNames = {{
      {kCpu, "cpu_time"},
      {kRunQueue, "run_queue"},
      {kAnonymous, "memory"},
      {kRead, "disk_io"},
      {kOtherCpu, "other_programs"},
      {kMemoryPressure, "pressure"},
      {kSwapIn, "swap"},
      {kThrottled, "cpu_quota"},
      {kCpuClock, "cpu_clock"},
      {kThermalEvents, "thermal_throttle"},
      {kOnAcPower, "mains_power"},
      {kPowerSaving, "power_profile"},
      {kGpuMemory, "gpu"},
      {kGpuOwnProcesses, "gpu_processes"},
  }};
  std::vector<std::string> missing;
  for (const auto& [sensor, name] : kSensorNames) {
    if (!readings.has(sensor) && (sensor != kGpuOwnProcesses || readings.has(kGpuMemory)))
      missing.emplace_back(name);
  }
  return missing;
}

}  // namespace sweep
