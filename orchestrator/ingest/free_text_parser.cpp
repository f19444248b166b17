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

constexpr auto kNotFound = std::string_view::npos;

// Longer lines are dumps of data or settings.
constexpr std::size_t kMaxParsedLineBytes = 8 << 10;

bool is_keras_header(std::string_view line) {
  static const RE2 kHeader(R"(Epoch [1-9]\d*/\d+\s*)");
  return line.starts_with("Epoch ") && RE2::FullMatch({line.data(), line.size()}, kHeader);
}

// Matches a start such as "[3, 2000]", or a boosting round's "[3]".
bool starts_with_counter(std::string_view line) {
  const auto bracket = line.find_first_not_of(' ');
  if (bracket == kNotFound || line[bracket] != '[') return false;
  const auto end = line.find_first_not_of(" 0123456789", bracket + 1);
  return end != kNotFound && (line[end] == ']' || line[end] == ',' || line[end] == '/');
}

// A quick test that is far cheaper than parsing the line.
bool may_contain_metrics(std::string_view line) {
  static const RE2 kMetricPattern(
      R"((?i)ep(?:och)?\W{0,4}\d|[\pL\d]\W? *[:=]\s*[-+.\dnit'"]|(?:\pL|@\d) +[-+]?(?:\d*\.\d|nan))");
  return RE2::PartialMatch({line.data(), line.size()}, kMetricPattern);
}

// The loop has no early exit, so that the compiler can vectorise it.
bool has_control_codes(std::string_view line) {
  unsigned char found = 0;
  for (const unsigned char c : line) found |= static_cast<unsigned char>(c < ' ' && c != '\t');
  return found != 0;
}

bool is_post_training_metric(const Metric& metric) {
  return metric.name.starts_with("test") || metric.name.starts_with("best") ||
         metric.name.starts_with("final");
}

}  // namespace

void FreeTextParser::read_line(std::string_view raw_line, Stream stream, Seconds now) {
  const bool redraws = std::exchange(ended_in_backspace_[index_of(stream)], raw_line.ends_with('\b'));
  if (raw_line.size() > kMaxParsedLineBytes) return;
  std::string cleaned;
  const std::string_view line =
      has_control_codes(raw_line) ? cleaned = TerminalFilter().feed(raw_line) : raw_line;
  if (auto frame = read_keras_frame(line)) {
    if (frame->is_full) scraper_.scrape(line, frame->parsed);
    return read_keras(std::move(*frame), redraws, now);
  }

  ParsedLine parsed = read_other(line);
  const bool is_scraped = scraper_.scrape(line, parsed);
  if (!is_scraped && !parsed.epoch && parsed.metrics.empty()) return;
  // The only Keras bar so far came from `evaluate`, and the script's own training loop starts here.
  if (is_counting_ && parsed.epoch && !parsed.metrics.empty()) keras_names_.clear();
  const bool is_header = is_keras_header(line);
  // Once Keras has printed metrics, other lines may only add new ones. A callback's "Epoch 3: ..." is not a
  // header, and nothing overwrites Keras's `accuracy`.
  if (!keras_names_.empty() && !is_header) {
    parsed.epoch.reset();
    std::erase_if(parsed.metrics, [&](const Metric& metric) { return keras_names_.contains(metric.name); });
  }
  if (parsed.epoch) return add_with_epoch(std::move(parsed), is_header, now);
  if (!parsed.metrics.empty() || parsed.seconds) add_without_epoch(std::move(parsed), now);
}

ParsedLine FreeTextParser::read_other(std::string_view line) {
  constexpr std::size_t kMaxHeadingBytes = 60;
  const bool is_heading = line.size() < kMaxHeadingBytes && trim(line).ends_with(':') &&
                          line.find_first_of("0123456789") == kNotFound;
  const std::string heading = std::exchange(heading_, is_heading ? line : "");
  // Reject most lines cheaply here, since a trial may print a flood of them.
  if (heading.empty() && !classifier_.may_name_result_or_epoch(line) && !starts_with_counter(line) &&
      !scraper_.matches(line))
    return {};
  if (heading.ends_with("iteration is:") || !may_contain_metrics(line) || is_library_noise(line)) return {};
  if (auto round = read_boosting_line(line)) return std::move(*round);
  if (auto dictionary = read_dictionary_line(line, classifier_)) return std::move(*dictionary);
  ParsedLine parsed = read_prose_line(heading + " " + std::string(line), classifier_);
  if (line.find("%|") != kNotFound) {
    // This is a tqdm bar. Until it is full, it may still show the previous epoch's metrics.
    if (parsed.epoch && line.find("100%|") == kNotFound) parsed.metrics.clear();
    parsed.has_step = true;
  }
  return parsed;
}

void FreeTextParser::read_keras(KerasFrame frame, bool redraws, Seconds now) {
  const KerasBars::Role role = bars_.role_of(frame, redraws);
  if (role == KerasBars::Role::kNone) return;
  if (keras_names_.empty() && is_counting_ && role == KerasBars::Role::kNextEpoch) latest_epoch_.reset();
  for (const Metric& metric : frame.parsed.metrics) {
    if (keras_names_.size() < kMaxMetrics) keras_names_.insert(metric.name);
  }
  const double next = latest_epoch_.value_or(0) + 1;
  const double epoch =
      role == KerasBars::Role::kNextEpoch ? next : announced_epoch_.value_or(latest_epoch_.value_or(1));
  // A single bar before any header may have come from `evaluate`.
  is_counting_ =
      role == KerasBars::Role::kSameEpoch ? is_counting_ : role == KerasBars::Role::kNextEpoch && next == 1;
  is_counting_ &= !frame.has_validation;
  add(std::move(frame.parsed), epoch, now);
}

void FreeTextParser::add_with_epoch(ParsedLine parsed, bool is_header_line, Seconds now) {
  if (std::exchange(is_counting_, false)) {
    latest_epoch_.reset();  // the lines counted so far came before training
    tracker_.start_over();
  }
  const double printed = std::ceil(*parsed.epoch);
  const bool has_values = !parsed.metrics.empty() || parsed.seconds || parsed.coarse_seconds;
  if (latest_epoch_ && printed + offset_ < *latest_epoch_ + (is_header_line ? 1 : 0)) {
    const bool starts_over = is_header_line || printed <= first_printed_.value_or(1);
    if (!starts_over) return;  // it refers to an earlier epoch, as a summary does
    offset_ = *latest_epoch_ + 1 - printed;
  }
  const double epoch = printed + offset_;
  if (has_values) {
    if (!first_printed_) first_printed_ = printed;
    is_under_header_ = false;
    return add(std::move(parsed), epoch, now);
  }
  if (is_header_line) bars_.on_header();
  if (epoch == latest_epoch_ || epoch == announced_epoch_) return;
  announced_epoch_ = epoch;
  tracker_.announce(epoch, now);
}

void FreeTextParser::add_without_epoch(ParsedLine parsed, Seconds now) {
  if (announced_epoch_) {
    if (!first_printed_) first_printed_ = *announced_epoch_ - offset_;
    is_under_header_ = true;
    return add(std::move(parsed), announced_epoch_, now);
  }
  if (parsed.has_step && !is_under_header_) return tracker_.add_free_text(parsed, now);
  if (tracker_.is_counting_tagged_lines()) return;

  const auto is_repeat = [&](const Metric& metric) { return names_in_latest_epoch_.contains(metric.name); };
  const bool repeats = std::ranges::any_of(parsed.metrics, is_repeat) ||
                       (parsed.seconds && names_in_latest_epoch_.contains("seconds"));
  if (!latest_epoch_ && tracker_.has_earlier_free_text_epochs() &&
      std::ranges::all_of(parsed.metrics, is_post_training_metric)) {
    // The trial resumed from its last checkpoint, and had only the test left to run.
    return tracker_.add_free_text(parsed, now);
  }
  if (!latest_epoch_ || (is_counting_ && keras_names_.empty() && repeats)) {
    is_counting_ = true;
    return add(std::move(parsed), latest_epoch_.value_or(0) + 1, now);
  }
  const bool is_part_of_epoch =
      keras_names_.empty() &&
      (parsed.seconds || !std::ranges::all_of(parsed.metrics, is_post_training_metric));
  add(std::move(parsed), is_part_of_epoch ? latest_epoch_ : std::nullopt, now);
}

void FreeTextParser::add(ParsedLine parsed, std::optional<double> epoch, Seconds now) {
  if (epoch && std::exchange(latest_epoch_, epoch) != epoch) names_in_latest_epoch_.clear();
  for (const Metric& metric : parsed.metrics) {
    if (names_in_latest_epoch_.size() < kMaxMetrics) names_in_latest_epoch_.insert(metric.name);
  }
  if (parsed.seconds) names_in_latest_epoch_.insert("seconds");
  announced_epoch_.reset();
  parsed.epoch = epoch;
  tracker_.add_free_text(parsed, now);
}

}  // namespace sweep
