#include "orchestrator/ingest/epoch_clock.h"

#include <algorithm>

namespace sweep {

void EpochClock::note_output(Seconds now) {
  constexpr std::size_t kMostMoments = 1000;
  const bool is_new = early_output_.empty() || now > early_output_.back();
  if (epochs_ == 0 && is_new && early_output_.size() < kMostMoments) early_output_.push_back(now);
}

Seconds EpochClock::begin(std::int64_t epoch, const ParsedLine& reading, Seconds now) {
  const auto marked = std::exchange(marked_, std::nullopt);
  const Seconds previous_end = ended_;
  if (epochs_ == 1) first_ended_ = previous_end;
  began_ = marked.value_or(previous_end);
  is_printed_ = false;
  latest_epoch_ = epoch;
  if (++epochs_ == 1) {
    first_epoch_ = epoch;
    std::erase(early_output_, now);
    const auto printed = reading.seconds ? reading.seconds : reading.coarse_seconds;
    // A header that arrives with its epoch's end says nothing of when the epoch began.
    if (marked && *marked < now) {
      startup_ = marked;
    } else if (printed && *printed > 0) {
      startup_ = began_ = std::max(0.0, now - *printed);
    }
  }
  const Seconds seconds = measure(reading, now);
  if (!is_printed_) {
    if (measured_in_read_.empty()) read_began_ = began_ < now ? began_ : previous_end;
    measured_in_read_.push_back(epoch);
  }
  if (epochs_ == 2 && !startup_ && now > first_ended_) separate_startup(seconds);
  return seconds;
}

std::optional<Seconds> EpochClock::extend(const ParsedLine& reading, Seconds now) {
  marked_.reset();
  if (epochs_ == 1 && !startup_ && reading.seconds) startup_ = std::max(0.0, now - *reading.seconds);
  if (!is_printed_ || reading.seconds) return measure(reading, now);
  ended_ = now;
  return std::nullopt;
}

Seconds EpochClock::measure(const ParsedLine& reading, Seconds now) {
  ended_ = now;
  const Seconds measured = now - began_;
  const bool was_suspended = std::exchange(was_suspended_, false);
  // Lines that were held back arrive together, long after the fact.
  const bool clock_is_wrong = !was_suspended && reading.coarse_seconds > 0 &&
                              (measured == 0 || measured < *reading.coarse_seconds - 1);
  is_printed_ = reading.seconds || clock_is_wrong;
  if (is_printed_ && !measured_in_read_.empty() && measured_in_read_.back() == latest_epoch_)
    measured_in_read_.pop_back();
  if (reading.seconds) return was_suspended ? std::min(*reading.seconds, measured) : *reading.seconds;
  return clock_is_wrong ? *reading.coarse_seconds : measured;
}

// Nothing said when the first epoch began. The last output that leaves it about as long as the second
// is taken as the end of start-up.
void EpochClock::separate_startup(Seconds second_epoch) {
  first_excess_ = std::max(0.0, first_ended_ - second_epoch);
  const auto after = std::ranges::upper_bound(early_output_, first_ended_ - 0.8 * second_epoch);
  if (after == early_output_.begin()) return;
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
  // A burst from a program that does not flush: its epochs share the time evenly.
  if (measured_in_read_.size() > 1) {
    const Seconds each = (ended_ - read_began_) / static_cast<double>(measured_in_read_.size());
    for (const std::int64_t epoch : measured_in_read_) corrections_.emplace_back(epoch, each);
  }
  measured_in_read_.clear();
  return std::exchange(corrections_, {});
}

}  // namespace sweep
