#include "orchestrator/ingest/epoch_clock.h"

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

bool is_tolerable(Seconds error, Seconds duration) {
  constexpr Seconds kNegligibleError = 0.03;
  return error <= std::max(kNegligibleError, duration / 10);
}

}  // namespace

void EpochClock::note_delay(Seconds delay, bool fills_pipe) {
  delay_ = delay;
  blocked_since_end_ += blocked_after_chunk_;
  // A chunk that is as late as the last may be the other stream's, written before the block. Then the blocked
  // epoch is still to come.
  if (delay < blocked_after_chunk_) blocked_after_chunk_ = 0;
  if (fills_pipe) blocked_after_chunk_ = delay;
}

void EpochClock::mark_beginning(Seconds now) {
  header_time_ = now;
  header_delay_ = delay_;
  blocked_since_end_ = 0;
}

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
  const Seconds previous_delay = ended_delay_;
  began_delay_ = header_time ? header_delay_ : previous_delay;
  // A log does not show when its program started.
  if (prefers_printed_times_ && epochs_ == 0 && !header_time) began_delay_ = INFINITY;
  blocked_in_epoch_ = 0;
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
      began_delay_ = delay_;
    }
    if (startup_ && !is_tolerable(began_delay_, *startup_)) startup_.reset();
  }
  const Seconds seconds = measure(parsed, now);
  if (!uses_printed_time_) {
    if (measured_in_read_.empty()) {
      read_began_ = began_ < now ? began_ : previous_end;
      read_error_ = std::max(began_ < now ? began_delay_ : previous_delay, delay_) + blocked_in_epoch_;
    }
    measured_in_read_.push_back(epoch);
  }
  if (epochs_ == 2 && !startup_ && !prefers_printed_times_ && now > first_ended_ && is_first_timed_ &&
      !std::isnan(seconds))
    estimate_startup(seconds);
  return seconds;
}

std::optional<Seconds> EpochClock::extend(const ParsedLine& parsed, Seconds now) {
  header_time_.reset();
  if (epochs_ == 1 && !startup_ && parsed.seconds) startup_ = std::max(0.0, now - *parsed.seconds);
  if (!uses_printed_time_ || parsed.seconds) return measure(parsed, now);
  ended_ = now;
  ended_delay_ = delay_;
  return std::nullopt;
}

Seconds EpochClock::measure(const ParsedLine& parsed, Seconds now) {
  ended_ = now;
  ended_delay_ = delay_;
  blocked_in_epoch_ += std::exchange(blocked_since_end_, 0);
  const Seconds measured = now - began_;
  const bool was_delayed = !is_tolerable(std::max(began_delay_, delay_) + blocked_in_epoch_, measured);
  if (epochs_ == 1) is_first_timed_ = !was_delayed;
  const bool was_suspended = std::exchange(was_suspended_, false);
  // Buffered lines arrive together, long after they were printed.
  const bool clock_is_wrong =
      !was_suspended && parsed.coarse_seconds > 0 &&
      (prefers_printed_times_ || was_delayed || measured == 0 || measured < *parsed.coarse_seconds - 1);
  uses_printed_time_ = parsed.seconds || clock_is_wrong;
  if (uses_printed_time_ && !measured_in_read_.empty() && measured_in_read_.back() == latest_epoch_)
    measured_in_read_.pop_back();
  if (!uses_printed_time_) return was_delayed ? NAN : measured;
  const Seconds printed = parsed.seconds ? *parsed.seconds : *parsed.coarse_seconds;
  if (was_suspended) return std::min(printed, measured);
  // The trial's own clock is immune to our delays, unless we blocked it.
  return blocked_in_epoch_ <= 1.1 * printed && !is_tolerable(blocked_in_epoch_, printed) ? NAN : printed;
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
    const Seconds total = ended_ - read_began_;
    const Seconds each =
        is_tolerable(read_error_, total) ? total / static_cast<double>(measured_in_read_.size()) : NAN;
    for (const std::int64_t epoch : measured_in_read_) corrections_.emplace_back(epoch, each);
  }
  measured_in_read_.clear();
  return std::exchange(corrections_, {});
}

}  // namespace sweep
