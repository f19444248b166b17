#include "orchestrator/exec/local/epoch_meter.h"

#include <algorithm>
#include <utility>

namespace sweep {
namespace {

using enum Sensor;

std::optional<UsageReport> joined(std::optional<UsageReport> earlier,
                                  const std::optional<UsageReport>& later) {
  if (!earlier || !later) return earlier ? earlier : later;
  earlier->last_epoch = later->last_epoch;
  earlier->ended = later->ended;
  earlier->epochs += later->epochs;
  return earlier;
}

}  // namespace

EpochMeter::EpochMeter(EventLoop& loop, Monitor& monitor, const MonitoredAttempt& attempt,
                       Resources constants, Sink sink)
    : loop_(loop),
      monitor_(monitor),
      began_(attempt.began),
      id_(monitor.begin(attempt)),
      constants_(std::move(constants)),
      sink_(std::move(sink)),
      read_at_(began_) {}

void EpochMeter::on_epoch(const EpochReport& report) {
  if (report.supersedes) {
    waiting_ = being_read_ = published_ = std::nullopt;
    latest_epoch_ = 0;
  }
  const Seconds now = monotonic_seconds();
  if (report.epoch > latest_epoch_) {
    latest_epoch_ = report.epoch;
    waiting_ = joined(waiting_, UsageReport{report.epoch, report.epoch, 1, now - began_});
  } else if (report.epoch < latest_epoch_ || !report.seconds) {
    return;
  } else if (waiting_) {
    waiting_->ended = now - began_;
  } else if (published_ && !is_reading_ && now >= read_at_ + monitor_.min_reading_interval()) {
    // The same epoch has reported again, as after validation, so its reading is extended.
    waiting_ = std::exchange(published_, std::nullopt);
    waiting_->ended = now - began_;
  }
  read_if_due();
}

void EpochMeter::read_if_due() {
  if (!waiting_ || is_reading_) return;
  const Seconds span = monitor_.min_reading_interval();
  const Seconds since = monotonic_seconds() - read_at_;
  if (since < span) {
    // It is better to read at the end of a later epoch, but that may be hours away.
    if (!timer_) {
      timer_ = loop_.after(2 * span - since, [this] {
        timer_.reset();
        read_if_due();
      });
    }
    return;
  }
  timer_.reset();
  read_at_ += since;
  is_reading_ = true;
  being_read_ = std::exchange(waiting_, std::nullopt);
  monitor_.read(id_, [this](const Resources& readings) { on_reading(readings); });
}

void EpochMeter::on_reading(const Resources& readings) {
  is_reading_ = false;
  used_.append(readings);
  unassigned_.append(readings);
  const auto read = std::exchange(being_read_, std::nullopt);
  if (!readings.has(kResident)) {
    waiting_ = joined(read, waiting_);  // the processes are gone, so `finish` will supply the readings
    return;
  }
  if (read) publish(*read, std::exchange(unassigned_, {}));
  read_if_due();
}

void EpochMeter::finish(const Resources& totals) {
  timer_.reset();
  const auto left = joined(being_read_, waiting_);
  if (!left) return;
  Resources rest = unassigned_;
  for (const SensorInfo& info : all_sensors()) {
    const Sensor sensor = info.sensor;
    if (!totals.has(sensor) || info.merge != Merge::kSum) continue;
    rest[sensor] = std::fmax(rest[sensor], 0) + std::max(0.0, totals[sensor] - std::fmax(used_[sensor], 0));
  }
  rest[kResident] = used_.has(kResident) ? used_[kResident] : totals[kResident];
  publish(*left, rest);
}

void EpochMeter::publish(UsageReport report, const Resources& readings) {
  report.resources.append(readings);
  report.resources.overlay(constants_);
  sink_(published_.emplace(std::move(report)));
}

}  // namespace sweep
