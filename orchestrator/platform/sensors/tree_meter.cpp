#include "orchestrator/platform/sensors/tree_meter.h"

#include <algorithm>
#include <utility>

#include "orchestrator/platform/kernel_files.h"

namespace sweep {
namespace {

using enum Sensor;

Seconds cpu_of(const ProcessInfo& process) {
  return static_cast<double>(process.cpu_ticks + process.children_cpu_ticks) * seconds_per_tick();
}

// The kernel adds a child's counters to those of the parent that waits for it.
Resources counters_of(const ProcessInfo& process, double read_bytes, double written_bytes) {
  Resources sums;
  sums[kCpu] = cpu_of(process);
  sums[kMinorFaults] = static_cast<double>(process.minor_faults);
  sums[kMajorFaults] = static_cast<double>(process.major_faults);
  sums[kRead] = read_bytes;
  sums[kWritten] = written_bytes;
  return sums;
}

void add_if_known(double& total, double more) {
  if (!std::isnan(more)) total = (std::isnan(total) ? 0 : total) + more;
}

}  // namespace

Seconds TreeMeter::read_cpu(const ProcessOwnership& ownership) {
  if (!leader_start_) {
    const auto leader = process_info(leader_, ownership.proc());
    if (!leader) return 0;
    leader_start_ = leader->start_ticks;
  }
  std::unordered_map<pid_t, MeteredProcess> present;
  for (const pid_t pid : ownership.descendants_of(guardian_)) {
    auto process = process_info(pid, ownership.proc());
    // A process older than the leader is ours, such as the template that the leader was forked from.
    if (!process || std::pair(process->start_ticks, pid) < std::pair(*leader_start_, leader_)) continue;
    const auto known = members_.extract(pid);
    MeteredProcess& member = present[pid] = known ? known.mapped() : MeteredProcess();
    member.process = std::move(*process);
  }
  for (const auto& [pid, member] : members_) keep_counters_of(member);
  members_ = std::move(present);

  Seconds total = exited_.has(kCpu) ? exited_[kCpu] : 0;
  for (const auto& [pid, member] : members_) total += cpu_of(member.process);
  total = std::max(total, cpu_);
  return total - std::exchange(cpu_, total);
}

// The guardian reaps an orphan, so its counters would be lost from the tree unless they are kept here.
void TreeMeter::keep_counters_of(const MeteredProcess& exited) {
  if (exited.process.parent == guardian_)
    exited_.append(counters_of(exited.process, exited.read_bytes, exited.written_bytes));
}

Resources TreeMeter::read_all(const fs::path& proc) {
  Resources now;
  Resources sums = exited_;
  for (auto& [pid, member] : members_) {
    const fs::path folder = proc / std::to_string(pid);
    const std::string io = read_kernel_text(folder / "io");
    member.read_bytes = std::fmax(member.read_bytes, number_after(io, "read_bytes:"));
    member.written_bytes = std::fmax(member.written_bytes, number_after(io, "write_bytes:"));
    sums.append(counters_of(member.process, member.read_bytes, member.written_bytes));
    // In pages: the whole size, the resident part, and the part of that which files or shared memory back.
    const std::vector<double> memory = leading_numbers(read_kernel_text(folder / "statm"));
    if (memory.size() < 3 || memory[1] == 0) continue;
    add_if_known(now[kResident], memory[1] * bytes_per_page());
    add_if_known(now[kAnonymous], (memory[1] - memory[2]) * bytes_per_page());
    add_if_known(now[kThreads], static_cast<double>(member.process.threads));
  }
  if (!now.has(kResident)) return {};
  for (const Sensor sensor : {kCpu, kMinorFaults, kMajorFaults, kRead, kWritten}) {
    if (!sums.has(sensor)) continue;
    const double earlier = std::fmax(totals_[sensor], 0);
    totals_[sensor] = std::max(earlier, sums[sensor]);
    now[sensor] = totals_[sensor] - earlier;
  }
  read_run_queue(proc, now);
  return now;
}

// The kernel keeps the run-queue wait only for each thread, and drops it when the thread exits.
void TreeMeter::read_run_queue(const fs::path& proc, Resources& span) {
  std::unordered_map<pid_t, RunQueueWaits> present;
  for (const auto& [pid, member] : members_) {
    const fs::path tasks = proc / std::to_string(pid) / "task";
    for (const NumberedEntry& thread :
         member.process.threads > 1 ? numbered_entries(tasks) : std::vector<NumberedEntry>{{pid}}) {
      const std::vector<double> times = leading_numbers(
          read_kernel_text(tasks.string() + "/" + std::to_string(thread.number) + "/schedstat"));
      // A kernel that does not keep these figures prints zeros.
      if (times.size() < 3 || times[0] == 0) continue;
      present[thread.number] = {times[1], times[2]};
      const RunQueueWaits earlier = waits_by_thread_[thread.number];
      add_if_known(span[kRunQueue], std::max(0.0, times[1] - earlier.nanoseconds) * 1e-9);
      add_if_known(span[kTimeSlices], std::max(0.0, times[2] - earlier.count));
    }
  }
  waits_by_thread_ = std::move(present);
}

std::vector<pid_t> TreeMeter::pids() const {
  std::vector<pid_t> pids;
  pids.reserve(members_.size());
  for (const auto& [pid, member] : members_) pids.push_back(pid);
  return pids;
}

}  // namespace sweep
