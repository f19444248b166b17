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
      id_(monitor.begin(attempt)),
      constants_(std::move(constants)),
      sink_(std::move(sink)),
      read_at_(attempt.began) {}

void EpochMeter::on_epoch(const EpochReport& report, Seconds time) {
  if (report.supersedes) {
    waiting_ = being_read_ = published_ = std::nullopt;
    latest_epoch_ = 0;
  }
  const Seconds now = monotonic_seconds();
  if (report.epoch > latest_epoch_) {
    latest_epoch_ = report.epoch;
    waiting_ = joined(waiting_, UsageReport{report.epoch, report.epoch, 1, time});
  } else if (report.epoch < latest_epoch_ || !report.seconds) {
    return;
  } else if (waiting_) {
    waiting_->ended = time;
  } else if (published_ && !is_reading_ && now >= read_at_ + monitor_.min_reading_interval()) {
    // The same epoch has reported again, as after validation, so its reading is extended.
    waiting_ = std::exchange(published_, std::nullopt);
    waiting_->ended = time;
  }
  // If we were held up, more reports are waiting behind this one. The reading covers them too, so it waits
  // until they are handled.
  if (waiting_ && !is_reading_ && !is_read_imminent_ && now >= read_at_ + monitor_.min_reading_interval()) {
    is_read_imminent_ = true;
    read_after(0);
  } else if (!is_read_imminent_) {
    read_if_due();
  }
}

void EpochMeter::read_after(Seconds delay) {
  timer_ = loop_.after(delay, [this] {
    timer_.reset();
    is_read_imminent_ = false;
    read_if_due();
  });
}

void EpochMeter::read_if_due() {
  if (!waiting_ || is_reading_) return;
  const Seconds span = monitor_.min_reading_interval();
  const Seconds since = monotonic_seconds() - read_at_;
  if (since < span) {
    // It is better to read at the end of a later epoch, but that may be hours away.
    if (!timer_) read_after(2 * span - since);
    return;
  }
  timer_.reset();
  read_at_ += since;
  is_reading_ = true;
  being_read_ = std::exchange(waiting_, std::nullopt);
  monitor_.read(id_, [this](const Resources& readings) { on_reading(readings); });
}

void EpochMeter::on_window(const StepWindow& window, std::function<void(const StepWindow&)> on_measured) {
  unmeasured_windows_.emplace_back([this, measured = window, on_measured = std::move(on_measured)]() mutable {
    measured.usage.resources = std::exchange(in_window_, {});
    measured.usage.resources.overlay(constants_);
    on_measured(measured);
  });
  monitor_.read(id_, [this](const Resources& readings) {
    add_readings(readings);
    unmeasured_windows_.front()();
    unmeasured_windows_.pop_front();
  });
}

void EpochMeter::add_readings(const Resources& readings) {
  used_.append(readings);
  unassigned_.append(readings);
  in_window_.append(readings);
}

void EpochMeter::on_reading(const Resources& readings) {
  is_reading_ = false;
  add_readings(readings);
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
  for (const auto& pass_on : unmeasured_windows_) pass_on();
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
