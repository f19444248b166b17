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
  return follower_.read({[this] {
                           parser_.reset();
                           is_unreadable_ = false;
                           pass_ = {};
                         },
                         [this](std::string_view bytes, bool is_old) { on_bytes(bytes, is_old); }});
}

void MetricFile::on_bytes(std::string_view bytes, bool is_old) {
  is_reading_old_bytes_ = is_old;
  if (!parser_ && !is_unreadable_) {
    const RowParser::Handlers handlers{
        [this](ParsedLine parsed, std::int64_t place) { on_row(std::move(parsed), place); },
        [this](const std::string& problem, std::int64_t place) {
          if (!is_reading_old_bytes_)
            handlers_.on_warning(fmt::format("skipped {}: {}", describe(place), problem));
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
  if (is_reading_old_bytes_) return;
  const std::size_t index = pass_.rows++;
  const std::size_t hash = hash_of(parsed);
  const bool is_new = index == hashes_.size() || hashes_[index] != hash;
  if (index == hashes_.size()) hashes_.emplace_back();
  hashes_[index] = hash;

  Row row{std::move(parsed), describe(place)};
  pass_.has_counter |= row.parsed.epoch || row.parsed.step;
  if (row.parsed.epoch) number_epoch(row);
  if (!pass_.has_counter && index == 0) {
    if (is_new) held_ = std::move(row);
    return;
  }
  if (!pass_.has_counter) row.parsed.epoch = index + 1;
  if (auto first = std::exchange(held_, std::nullopt)) {
    if (!pass_.has_counter) first->parsed.epoch = 1;
    handlers_.on_row(std::move(*first));
  }
  if (is_new) handlers_.on_row(std::move(row));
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
  if (held_) handlers_.on_row(*std::exchange(held_, std::nullopt));
}

std::string MetricFile::describe(std::int64_t place) const {
  return fmt::format("{}, {} {}", name_, is_event_file() ? "record" : "line", place);
}

}  // namespace sweep
