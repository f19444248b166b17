#include "orchestrator/ingest/free_text_parser.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"
#include "orchestrator/ingest/library_lines.h"
#include "orchestrator/ingest/prose_line.h"

namespace sweep {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// Longer lines are dumps of data or settings.
constexpr std::size_t kLongestLine = 8 << 10;

bool is_keras_header(std::string_view line) {
  static const RE2 kHeader(R"(Epoch [1-9]\d*/\d+\s*)");
  return line.starts_with("Epoch ") && RE2::FullMatch({line.data(), line.size()}, kHeader);
}

// As "[3, 2000]" or a boosting round's "[3]" does.
bool starts_with_counter(std::string_view line) {
  const auto bracket = line.find_first_not_of(' ');
  if (bracket == kNowhere || line[bracket] != '[') return false;
  const auto end = line.find_first_not_of(" 0123456789", bracket + 1);
  return end != kNowhere && (line[end] == ']' || line[end] == ',' || line[end] == '/');
}

// Far cheaper than parsing.
bool may_hold_figures(std::string_view line) {
  static const RE2 kSign(
      R"((?i)ep(?:och)?\W{0,4}\d|[\pL\d]\W? *[:=]\s*[-+.\dnit'"]|(?:\pL|@\d) +[-+]?(?:\d*\.\d|nan))");
  return RE2::PartialMatch({line.data(), line.size()}, kSign);
}

// With no early exit, so that it is vectorised.
bool has_control_codes(std::string_view line) {
  unsigned char found = 0;
  for (const unsigned char c : line) found |= static_cast<unsigned char>(c < ' ' && c != '\t');
  return found != 0;
}

bool is_afterthought(const Metric& metric) {
  return metric.name.starts_with("test") || metric.name.starts_with("best") ||
         metric.name.starts_with("final");
}

}  // namespace

void FreeTextParser::read_line(std::string_view raw_line, Stream stream, Seconds now) {
  const bool redraws = std::exchange(ended_in_backspace_[index_of(stream)], raw_line.ends_with('\b'));
  if (raw_line.size() > kLongestLine) return;
  std::string cleaned;
  const std::string_view line =
      has_control_codes(raw_line) ? cleaned = TerminalFilter().feed(raw_line) : raw_line;
  if (auto frame = read_keras_frame(line)) {
    if (frame->is_full) scraper_.scrape(line, frame->reading);
    return read_keras(std::move(*frame), redraws, now);
  }

  ParsedLine reading = read_other(line);
  const bool is_scraped = scraper_.scrape(line, reading);
  if (!is_scraped && !reading.epoch && reading.metrics.empty()) return;
  // The lone bar was an `evaluate`, before a training loop of the script's own.
  if (is_counting_ && reading.epoch && !reading.metrics.empty()) keras_names_.clear();
  const bool is_header = is_keras_header(line);
  // Beside Keras, other lines only add: a callback's "Epoch 3: ..." is no header, and `accuracy` stays
  // Keras's.
  if (!keras_names_.empty() && !is_header) {
    reading.epoch.reset();
    std::erase_if(reading.metrics, [&](const Metric& metric) { return keras_names_.contains(metric.name); });
  }
  if (reading.epoch) return place_named(std::move(reading), is_header, now);
  if (!reading.metrics.empty() || reading.seconds) place_unnamed(std::move(reading), now);
}

ParsedLine FreeTextParser::read_other(std::string_view line) {
  constexpr std::size_t kLongestHeading = 60;
  const bool is_heading = line.size() < kLongestHeading && trim(line).ends_with(':') &&
                          line.find_first_of("0123456789") == kNowhere;
  const std::string heading = std::exchange(heading_, is_heading ? line : "");
  // Most lines of a flood stop here.
  if (heading.empty() && !vocabulary_.may_matter(line) && !starts_with_counter(line) &&
      !scraper_.matches(line))
    return {};
  if (heading.ends_with("iteration is:") || !may_hold_figures(line) || is_library_noise(line)) return {};
  if (auto round = read_boosting_line(line)) return std::move(*round);
  if (auto dictionary = read_dictionary_line(line, vocabulary_)) return std::move(*dictionary);
  ParsedLine reading = read_prose_line(heading + " " + std::string(line), vocabulary_);
  if (line.find("%|") != kNowhere) {
    // tqdm. Until its bar is full it may still show the previous epoch's figures.
    if (reading.epoch && line.find("100%|") == kNowhere) reading.metrics.clear();
    reading.has_step = true;
  }
  return reading;
}

void FreeTextParser::read_keras(KerasFrame frame, bool redraws, Seconds now) {
  const KerasBars::Role role = bars_.role_of(frame, redraws);
  if (role == KerasBars::Role::kNone) return;
  if (keras_names_.empty() && is_counting_ && role == KerasBars::Role::kNextEpoch) latest_.reset();
  for (const Metric& metric : frame.reading.metrics) {
    if (keras_names_.size() < kMaxMetrics) keras_names_.insert(metric.name);
  }
  const double next = latest_.value_or(0) + 1;
  const double epoch = role == KerasBars::Role::kNextEpoch ? next : announced_.value_or(latest_.value_or(1));
  // A lone bar before any header may have been an `evaluate`.
  is_counting_ =
      role == KerasBars::Role::kSameEpoch ? is_counting_ : role == KerasBars::Role::kNextEpoch && next == 1;
  is_counting_ &= !frame.has_validation;
  add(std::move(frame.reading), epoch, now);
}

void FreeTextParser::place_named(ParsedLine reading, bool is_header_line, Seconds now) {
  if (std::exchange(is_counting_, false)) {
    latest_.reset();  // what was counted came before training
    tracker_.start_over();
  }
  const double printed = std::ceil(*reading.epoch);
  const bool has_figures = !reading.metrics.empty() || reading.seconds || reading.coarse_seconds;
  if (latest_ && printed + offset_ < *latest_ + (is_header_line ? 1 : 0)) {
    const bool starts_over = is_header_line || printed <= first_printed_.value_or(1);
    if (!starts_over) return;  // a look back, such as a summary
    offset_ = *latest_ + 1 - printed;
  }
  const double epoch = printed + offset_;
  if (has_figures) {
    if (!first_printed_) first_printed_ = printed;
    is_under_header_ = false;
    return add(std::move(reading), epoch, now);
  }
  if (is_header_line) bars_.on_header();
  if (epoch == latest_ || epoch == announced_) return;
  announced_ = epoch;
  tracker_.announce(epoch, now);
}

void FreeTextParser::place_unnamed(ParsedLine reading, Seconds now) {
  if (announced_) {
    if (!first_printed_) first_printed_ = *announced_ - offset_;
    is_under_header_ = true;
    return add(std::move(reading), *announced_, now);
  }
  if (reading.has_step && !is_under_header_) return tracker_.add_free_text(reading, now);
  if (tracker_.is_counting_tagged_lines()) return;

  const auto is_repeat = [&](const Metric& metric) { return names_in_latest_.contains(metric.name); };
  const bool repeats = std::ranges::any_of(reading.metrics, is_repeat) ||
                       (reading.seconds && names_in_latest_.contains("seconds"));
  if (!latest_ && tracker_.has_earlier_free_text_epochs() &&
      std::ranges::all_of(reading.metrics, is_afterthought)) {
    return tracker_.add_free_text(reading,
                                  now);  // resumed from the last checkpoint, with only the test to do
  }
  if (!latest_ || (is_counting_ && keras_names_.empty() && repeats)) {
    is_counting_ = true;
    return add(std::move(reading), latest_.value_or(0) + 1, now);
  }
  const bool took_epochs_time =
      keras_names_.empty() && (reading.seconds || !std::ranges::all_of(reading.metrics, is_afterthought));
  add(std::move(reading), took_epochs_time ? latest_ : std::nullopt, now);
}

void FreeTextParser::add(ParsedLine reading, std::optional<double> epoch, Seconds now) {
  if (epoch && std::exchange(latest_, epoch) != epoch) names_in_latest_.clear();
  for (const Metric& metric : reading.metrics) {
    if (names_in_latest_.size() < kMaxMetrics) names_in_latest_.insert(metric.name);
  }
  if (reading.seconds) names_in_latest_.insert("seconds");
  announced_.reset();
  reading.epoch = epoch;
  tracker_.add_free_text(reading, now);
}

}  // namespace sweep
