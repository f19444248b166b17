#include "orchestrator/ingest/logged_epochs.h"

#include <cmath>

namespace sweep {

std::int64_t LoggedEpochs::shift_for(std::int64_t first_epoch) {
  // A count that begins later may be that of an evaluation every few epochs. It follows the printed count.
  const bool follows_output =
      first_epoch > 1 && tracker_.is_printed_from_zero() && first_epoch != tracker_.latest_epoch();
  const bool is_from_zero = first_epoch == 0 || (is_resumed_ ? counts_from_zero_ : follows_output);
  has_found_zero_ |= is_from_zero;
  return is_from_zero ? 1 : 0;
}

void LoggedEpochs::start_over(MetricSource library) {
  const auto entry = counts_.find(library);
  if (entry == counts_.end() || tracker_.are_epochs_tagged()) return;
  EpochCount& count = entry->second;
  count.starts_over = true;
  // A loop that trains one epoch at a time has no folds.
  if (averages_folds_ || count.latest > count.first) tracker_.start_fold();
}

void LoggedEpochs::add(const ParsedLine& parsed, MetricSource library, Seconds now) {
  if (!parsed.epoch || tracker_.are_epochs_tagged()) return tracker_.add_by_position(parsed.metrics);
  auto logged = static_cast<std::int64_t>(std::ceil(*parsed.epoch));
  const auto [entry, is_new] = counts_.try_emplace(library, EpochCount{logged, logged});
  EpochCount& count = entry->second;
  const bool is_fraction = static_cast<double>(logged) != *parsed.epoch;
  // Batches may be logged at `epoch + i / batches`, and then their validation at `epoch`.
  if (is_new) count.counts_from_zero = logged == 0 && !is_framework(library);
  if (is_fraction && count.counts_from_zero) --logged;
  if (std::exchange(count.is_in_fraction, is_fraction) && !is_fraction && logged == count.latest - 1 &&
      !count.counts_from_zero && !count.starts_over)
    logged = count.latest;
  if (is_new) {
    count.shift = is_framework(library) ? 0 : shift_for(logged);
    if (logged + count.shift < tracker_.latest_epoch()) tracker_.discard_counted_epochs();
  }
  if (logged < count.latest && logged <= count.first && !count.starts_over) start_over(library);

  const std::int64_t latest = tracker_.latest_epoch();
  if (std::exchange(count.starts_over, false)) {
    // The output may have begun the new epoch already.
    count.shift =
        (count.latest + count.shift < latest && !tracker_.has_epoch_begun() ? latest : latest + 1) - logged;
    count.first = count.latest = logged;
  } else if ((is_new || logged > count.latest) &&
             logged + count.shift < latest + (tracker_.has_epoch_begun() ? 1 : 0)) {
    // Other epochs came first, as when a loop of the script's own is followed by a fit.
    count.shift = (tracker_.belongs_to_latest_epoch(parsed.metrics) ? latest : latest + 1) - logged;
  }
  count.latest = std::max(count.latest, logged);
  tracker_.add_logged(std::max<std::int64_t>(1, logged + count.shift), parsed, now);
}

}  // namespace sweep
