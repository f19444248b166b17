#include "orchestrator/ingest/files/metric_file.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// It ignores the order of the columns, which a rewrite may change.
std::size_t hash_of(const ParsedLine& row) {
  const auto bits = [](double number) { return mix_bits(std::bit_cast<std::uint64_t>(number)); };
  std::size_t hash = bits(row.epoch.value_or(-1)) + 3 * bits(static_cast<double>(row.step.value_or(-1)));
  for (const Metric& metric : row.metrics)
    hash += mix_bits(std::hash<std::string>()(metric.name) + bits(metric.value));
  return hash;
}

}  // namespace

bool MetricFile::read() {
  const auto on_start = [this] {
    parser_.reset();
    is_unreadable_ = false;
    pass_ = {};
    old_ = {};
  };
  const bool has_more =
      follower_.read({on_start, [this](std::string_view bytes, bool is_old) { on_bytes(bytes, is_old); }});
  if (!std::exchange(must_read_again_, false)) return has_more;
  follower_.forget_old();
  return true;
}

void MetricFile::on_bytes(std::string_view bytes, bool is_old) {
  is_reading_old_bytes_ = is_old;
  if (!parser_ && !is_unreadable_) {
    const RowParser::Handlers handlers{
        [this](ParsedLine parsed, std::int64_t place) { on_row(std::move(parsed), place); },
        [this](const std::string& problem, std::int64_t place) {
          if (!is_reading_old_bytes_)
            handlers_.on_warning(fmt::format("skipped {}: {}", describe(place), problem));
        },
        [this](const std::string& name) {
          if (!is_reading_old_bytes_) handlers_.on_text(name);
        }};
    constexpr std::string_view kUtf8Mark = "\uFEFF";
    if (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
    const std::size_t start = bytes.find_first_not_of(" \t\r\n");
    if (is_event_file()) {
      parser_ = make_event_parser(handlers);
    } else if (bytes.substr(0, 256).find('\0') != std::string_view::npos) {
      is_unreadable_ = true;
      handlers_.on_warning(
          fmt::format("skipped {}: it is not UTF-8 text; write CSV or JSON in UTF-8, uncompressed", name_));
    } else if (start != std::string_view::npos) {
      parser_ =
          bytes[start] == '{' || bytes[start] == '[' ? make_json_parser(handlers) : make_csv_parser(handlers);
    }
  }
  if (parser_) parser_->feed(bytes);
}

void MetricFile::on_row(ParsedLine parsed, std::int64_t place) {
  if (is_reading_old_bytes_) return on_old_row(std::move(parsed), place);
  if (pass_.rows == 0 && !must_read_again_ && continues_old_rows(parsed)) {
    must_read_again_ = true;
    handlers_.on_ranking_warning(
        fmt::format("{} began with the rows that another trial left, and they were counted as this trial's "
                    "too. If that is wrong, "
                    "put ${{trial_dir}} in its path",
                    name_));
  }
  if (must_read_again_) return;
  const std::size_t index = pass_.rows++;
  const std::size_t hash = hash_of(parsed);
  const bool is_new = index == hashes_.size() || hashes_[index] != hash;
  if (index == hashes_.size()) hashes_.emplace_back();
  hashes_[index] = hash;

  Row row{std::move(parsed), describe(place)};
  pass_.has_counter |= row.parsed.epoch || row.parsed.step;
  if (row.parsed.epoch) number_epoch(row);
  if (row.parsed.step && !row.parsed.epoch) note_step(row.parsed);
  pass_.only_row = index == 0 && old_.count == 0 && row.parsed.epoch ? std::optional(row) : std::nullopt;
  const auto position = static_cast<double>(index) + 1 + static_cast<double>(is_own_ ? old_.count : 0);
  pass_on_unstored_rows(row.parsed.epoch.value_or(position));
  if (!pass_.has_counter && position == 1) {
    if (is_new) held_ = std::move(row);
    return;
  }
  if (!pass_.has_counter) row.parsed.epoch = position;
  row.parsed.is_epoch_counted = !pass_.has_counter;
  if (auto first = std::exchange(held_, std::nullopt)) {
    if (!pass_.has_counter) first->parsed.epoch = 1;
    handlers_.on_row(std::move(*first));
  }
  if (is_new) handlers_.on_row(std::move(row));
}

void MetricFile::on_old_row(ParsedLine parsed, std::int64_t place) {
  ++old_.count;
  const bool goes_back =
      parsed.epoch ? parsed.epoch < old_.last_epoch : parsed.step && parsed.step <= old_.last_step;
  old_.have_started_over |= goes_back;
  old_.last_epoch = parsed.epoch;
  old_.last_step = parsed.step;
  if (goes_back) old_.unstored.clear();
  if (!is_own_ || (parsed.step && !parsed.epoch)) return;
  if (parsed.epoch && !shift_)
    shift_ = handlers_.shift_for(static_cast<std::int64_t>(std::ceil(*parsed.epoch)));
  parsed.epoch = parsed.epoch ? std::ceil(*parsed.epoch) + static_cast<double>(*shift_)
                              : static_cast<double>(old_.count);
  if (*parsed.epoch > static_cast<double>(stored_epochs_))
    old_.unstored.push_back({std::move(parsed), describe(place)});
}

// A seeded trial may write a shared file anew with the same first rows, which looks like appending to it.
bool MetricFile::continues_old_rows(const ParsedLine& first_new) const {
  if (is_own_ || stored_epochs_ > 0 || old_.have_started_over) return false;
  if (first_new.epoch) return old_.last_epoch && first_new.epoch == *old_.last_epoch + 1;
  return old_.last_step && first_new.step > old_.last_step;
}

void MetricFile::pass_on_unstored_rows(double before_epoch) {
  for (Row& row : std::exchange(old_.unstored, {})) {
    if (*row.parsed.epoch < before_epoch) handlers_.on_row(std::move(row));
  }
}

// Steps that go back within one pass are a new run, not a rewrite.
void MetricFile::note_step(ParsedLine& parsed) {
  const bool starts_over = parsed.step <= pass_.first_step && parsed.step < pass_.latest_step;
  pass_.step_restarts += starts_over ? 1 : 0;
  if (starts_over || !pass_.first_step) pass_.first_step = parsed.step;
  pass_.latest_step = *parsed.step;
  parsed.run = pass_.step_restarts;
}

void MetricFile::number_epoch(Row& row) {
  const auto logged = static_cast<std::int64_t>(std::ceil(*row.parsed.epoch));
  if (!shift_) shift_ = handlers_.shift_for(logged);
  row.starts_fold = pass_.first_epoch && logged <= *pass_.first_epoch && logged < pass_.latest_epoch;
  if (row.starts_fold) pass_.earlier_folds_epochs += std::exchange(pass_.latest_epoch, 0) + 1 - logged;
  if (row.starts_fold || !pass_.first_epoch) pass_.first_epoch = logged;
  pass_.latest_epoch = std::max(pass_.latest_epoch, logged);
  row.parsed.epoch = std::max<std::int64_t>(1, pass_.earlier_folds_epochs + logged + *shift_);
}

void MetricFile::finish(bool succeeded) {
  if (parser_ && succeeded) parser_->finish();
  pass_on_unstored_rows(INFINITY);
  // A lone row is a final result, even if it names the epoch that it is about.
  if (succeeded && pass_.only_row)
    held_ = {{.metrics = pass_.only_row->parsed.metrics}, pass_.only_row->place};
  if (held_) handlers_.on_row(*std::exchange(held_, std::nullopt));
}

std::string MetricFile::describe(std::int64_t place) const {
  return fmt::format("{}, {} {}", name_, is_event_file() ? "record" : "line", place);
}

}  // namespace sweep
