#include "orchestrator/views/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

using enum Sensor;

struct TraceCounter {
  const char* name;
  Sensor sensor;
  bool is_rate;
  double unit;
};

constexpr double kMebibyte = 1 << 20;
constexpr std::array<TraceCounter, 12> kCounters = {{
    {"CPU (cores)", kCpu, true, 1},
    {"waiting for a CPU (threads)", kRunQueue, true, 1},
    {"other programs (cores)", kOtherCpu, true, 1},
    {"memory (MiB)", kResident, false, kMebibyte},
    {"read (MiB/s)", kRead, true, kMebibyte},
    {"written (MiB/s)", kWritten, true, kMebibyte},
    {"swapped in (MiB/s)", kSwapIn, true, kMebibyte},
    {"CPU clock (MHz)", kCpuClock, false, 1},
    {"GPU use (%)", kGpuUtilization, false, 0.01},
    {"GPU memory (MiB)", kGpuMemory, false, kMebibyte},
    {"GPU clock (MHz)", kGpuClock, false, 1},
    {"GPU temperature (C)", kGpuCelsius, false, 1},
}};

struct TraceSpan {
  Seconds begin = 0;
  Seconds end = 0;
};

using EpochSpanVisitor = std::function<void(const Timeline&, const Epoch&, TraceSpan)>;

// Works out when each epoch began and ended within its attempt. A sensor reading records when its last epoch
// ended. Other epochs are assumed to follow one another, from the end of start-up.
void lay_out_epochs(const SweepReader& reader, const AttemptSpan& attempt, const EpochSpanVisitor& visit) {
  Seconds cursor = std::fmax(attempt.startup, 0);
  const Seconds limit = std::isnan(attempt.seconds) ? INFINITY : attempt.seconds;
  each_timeline_part(reader, attempt.trial, [&](const Timeline& part) {
    for (const Epoch& epoch : part.epochs) {
      if (epoch.attempt != attempt.attempt) continue;
      const Seconds length = std::fmax(epoch.seconds, 0);
      const auto usage = std::ranges::lower_bound(part.usage, epoch.number, {}, &UsageReport::last_epoch);
      const bool is_anchored = usage != part.usage.end() && usage->last_epoch == epoch.number;
      const Seconds begin = std::min(is_anchored ? std::max(cursor, usage->ended - length) : cursor, limit);
      cursor = std::min(begin + length, limit);
      visit(part, epoch, {begin, cursor});
    }
  });
}

class TraceWriter {
 public:
  TraceWriter(const SweepReader& reader, std::FILE* out) : reader_(reader), out_(out) {}

  void write() {
    findings_ = diagnose(reader_).findings;
    fmt::print(out_, R"({{"displayTimeUnit": "ms", "traceEvents": [)");
    for (const AttemptSpan& attempt : attempt_spans(reader_)) write_attempt(attempt);
    fmt::print(out_, "\n]}}\n");
  }

 private:
  void write_attempt(const AttemptSpan& attempt) {
    Seconds length = std::fmax(attempt.seconds, 0);
    if (std::isnan(attempt.seconds))
      lay_out_epochs(reader_, attempt,
                     [&](const Timeline&, const Epoch&, TraceSpan span) { length = span.end; });
    assign_lane(attempt.start, length);
    write_slice(fmt::format("trial {}", attempt.trial), "trial", {0, length},
                {{"attempt", attempt.attempt},
                 {"state", attempt.state},
                 {"params", field(reader_.trial(attempt.trial), "params")}});
    if (attempt.startup > 0) write_slice("start-up", "start-up", {0, std::min(attempt.startup, length)}, {});
    lay_out_epochs(reader_, attempt, [this](const Timeline& part, const Epoch& epoch, TraceSpan span) {
      write_epoch(part, epoch, span);
    });
    for (const char* name : std::exchange(counters_shown_, {})) write_counter(name, length, 0);
  }

  void write_epoch(const Timeline& timeline, const Epoch& epoch, TraceSpan span) {
    Fields metrics;
    for (const auto& [name, value, source, origin] : epoch.metrics) metrics.push_back({name, value});
    write_slice(fmt::format("epoch {}", epoch.number), "epoch", span, metrics);
    Seconds cursor = span.begin;
    for (const auto& [name, seconds, source, origin] : epoch.metrics) {
      if (phase_of(name).empty() || !(seconds > 0 && seconds <= 1.1 * epoch.seconds)) continue;
      const Seconds begin = std::exchange(cursor, std::min(cursor + seconds, span.end));
      write_slice(std::string(phase_of(name)), "phase", {begin, cursor}, {});
    }
    for (auto each = std::ranges::lower_bound(findings_, timeline.trial, {}, &Finding::trial);
         each != findings_.end() && each->trial == timeline.trial; ++each) {
      if (const Finding& finding = *each; finding.epoch == epoch.number)
        write_event(std::string(name_of(finding.explanation.cause)), "i", span.begin, fields_of(finding),
                    {{"cat", "finding"}, {"s", "t"}});
    }
    const auto usage = std::ranges::lower_bound(timeline.usage, epoch.number, {}, &UsageReport::first_epoch);
    if (usage == timeline.usage.end() || usage->first_epoch != epoch.number) return;
    for (const auto& [name, sensor, is_rate, unit] : kCounters) {
      const double figure = is_rate ? usage->resources.per_second(sensor) : usage->resources[sensor];
      if (!std::isfinite(figure)) continue;
      write_counter(name, span.begin, figure / unit);
      counters_shown_.insert(name);
    }
  }

  // Puts the attempt in the first free lane. Start times are stored to the millisecond, so an attempt may
  // seem to begin just before the previous one ended.
  void assign_lane(Seconds start, Seconds length) {
    constexpr Seconds kSlack = 0.002;
    const auto free = std::ranges::find_if(lane_ends_, [&](Seconds end) { return end <= start + kSlack; });
    lane_ = free - lane_ends_.begin() + 1;
    if (free == lane_ends_.end()) {
      lane_ends_.push_back(0);
      write_event("process_name", "M", 0, {{"name", fmt::format("{}, job {}", reader_.sweep().name, lane_)}},
                  {});
      write_event("thread_name", "M", 0, {{"name", "trials"}}, {});
    }
    Seconds& end = lane_ends_[static_cast<std::size_t>(lane_ - 1)];
    origin_ = std::max(start, end);
    end = origin_ + length;
  }

  std::int64_t microseconds(Seconds time) const { return std::llround((origin_ + time) * 1e6); }

  void write_slice(const std::string& name, const char* category, TraceSpan span, Fields arguments) {
    write_event(name, "X", span.begin, std::move(arguments),
                {{"cat", category}, {"dur", microseconds(span.end) - microseconds(span.begin)}});
  }

  void write_counter(const char* name, Seconds time, double value) {
    write_event(name, "C", time, {{"value", value}}, {});
  }

  void write_event(const std::string& name, const char* type, Seconds time, Fields arguments, Fields more) {
    more.insert(more.begin(),
                {{"name", name}, {"ph", type}, {"ts", microseconds(time)}, {"pid", lane_}, {"tid", lane_}});
    more.push_back({"args", std::move(arguments)});
    fmt::print(out_, "{}\n{}", std::exchange(has_events_, true) ? "," : "", Value(std::move(more)).json());
  }

  const SweepReader& reader_;
  std::FILE* out_;
  std::vector<Finding> findings_;
  std::vector<Seconds> lane_ends_;
  std::int64_t lane_ = 0;
  Seconds origin_ = 0;
  std::set<const char*> counters_shown_;
  bool has_events_ = false;
};

}  // namespace

void write_trace(const SweepReader& reader, std::FILE* out) {
  TraceWriter(reader, out).write();
}

}  // namespace sweep
