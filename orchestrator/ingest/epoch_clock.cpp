#include "orchestrator/ingest/epoch_clock.h"

#include <algorithm>

namespace sweep {

void EpochClock::note_output(Seconds now) {
  constexpr std::size_t kMaxOutputTimes = 1000;
  const bool is_new = early_output_times_.empty() || now > early_output_times_.back();
  if (epochs_ == 0 && is_new && early_output_times_.size() < kMaxOutputTimes)
    early_output_times_.push_back(now);
}

Seconds EpochClock::begin(std::int64_t epoch, const ParsedLine& parsed, Seconds now) {
  const auto header_time = std::exchange(header_time_, std::nullopt);
  const Seconds previous_end = ended_;
  if (epochs_ == 1) first_ended_ = previous_end;
  began_ = header_time.value_or(previous_end);
  uses_printed_time_ = false;
  latest_epoch_ = epoch;
  if (++epochs_ == 1) {
    first_epoch_ = epoch;
    std::erase(early_output_times_, now);
    const auto printed = parsed.seconds ? parsed.seconds : parsed.coarse_seconds;
    // A header that arrives together with its epoch's last line does not show when the epoch began.
    if (header_time && *header_time < now) {
      startup_ = header_time;
    } else if (printed && *printed > 0) {
      startup_ = began_ = std::max(0.0, now - *printed);
    }
  }
  const Seconds seconds = measure(parsed, now);
  if (!uses_printed_time_) {
    if (measured_in_read_.empty()) read_began_ = began_ < now ? began_ : previous_end;
    measured_in_read_.push_back(epoch);
  }
  if (epochs_ == 2 && !startup_ && now > first_ended_) estimate_startup(seconds);
  return seconds;
}

std::optional<Seconds> EpochClock::extend(const ParsedLine& parsed, Seconds now) {
  header_time_.reset();
  if (epochs_ == 1 && !startup_ && parsed.seconds) startup_ = std::max(0.0, now - *parsed.seconds);
  if (!uses_printed_time_ || parsed.seconds) return measure(parsed, now);
  ended_ = now;
  return std::nullopt;
}

Seconds EpochClock::measure(const ParsedLine& parsed, Seconds now) {
  ended_ = now;
  const Seconds measured = now - began_;
  const bool was_suspended = std::exchange(was_suspended_, false);
  // Buffered lines arrive together, long after they were printed.
  const bool clock_is_wrong =
      !was_suspended && parsed.coarse_seconds > 0 && (measured == 0 || measured < *parsed.coarse_seconds - 1);
  uses_printed_time_ = parsed.seconds || clock_is_wrong;
  if (uses_printed_time_ && !measured_in_read_.empty() && measured_in_read_.back() == latest_epoch_)
    measured_in_read_.pop_back();
  if (parsed.seconds) return was_suspended ? std::min(*parsed.seconds, measured) : *parsed.seconds;
  return clock_is_wrong ? *parsed.coarse_seconds : measured;
}

// For output that does not show when the first epoch began. Start-up is taken to end at the last output that
// leaves the first epoch about as long as the second.
void EpochClock::estimate_startup(Seconds second_epoch) {
  first_excess_ = std::max(0.0, first_ended_ - second_epoch);
  const auto after = std::ranges::upper_bound(early_output_times_, first_ended_ - 0.8 * second_epoch);
  if (after == early_output_times_.begin()) return;
  startup_ = *(after - 1);
  corrections_.emplace_back(first_epoch_, first_ended_ - *startup_);
}

void EpochClock::forget_epochs() {
  epochs_ = 0;
  startup_.reset();
  measured_in_read_.clear();
  corrections_.clear();
}

EpochClock::Corrections EpochClock::take_corrections() {
  // Several epochs arrived at once from a program that does not flush, so divide the time evenly among them.
  if (measured_in_read_.size() > 1) {
    const Seconds each = (ended_ - read_began_) / static_cast<double>(measured_in_read_.size());
    for (const std::int64_t epoch : measured_in_read_) corrections_.emplace_back(epoch, each);
  }
  measured_in_read_.clear();
  return std::exchange(corrections_, {});
}

}  // namespace sweep
