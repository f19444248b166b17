#include "orchestrator/ingest/free_text_parser.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "orchestrator/base/quote.h"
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

bool says_training_ended(std::string_view line) {
  static const RE2 kEnded(
      R"((?i)^\W*(?:finished training|training (?:is )?(?:completed?|finished|done)\b|\d+ epochs completed)|['"]train_runtime['"])");
  const bool may_say_so = line.find("rain") != kNotFound || line.find("completed") != kNotFound;
  return may_say_so && RE2::PartialMatch({line.data(), line.size()}, kEnded);
}

bool is_evaluation_bar(std::string_view line) {
  static const RE2 kLabel(R"((?i)^\W*(?:val(?:id\w*)?|eval\w*|test(?:ing)?)\b)");
  return RE2::PartialMatch({line.data(), line.size()}, kLabel);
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
    if (frame->is_full) scrape(line, frame->parsed);
    return read_keras(std::move(*frame), redraws, now);
  }

  ParsedLine parsed = read_other(line);
  const bool is_scraped = scrape(line, parsed);
  if (const auto fold = fold_named_in(line)) collector_.note_fold(*fold, MetricSource::kOutput);
  if (!parsed.epoch) collector_.keep_apart_from_framework(parsed.metrics, MetricSource::kOutput);
  if (latest_epoch_) {
    if (!is_scraped && averages_folds_) keep_mean_of_folds_apart(parsed, line);
    if (!is_scraped) keep_later_scores_apart(parsed);
    has_training_ended_ = has_training_ended_ || says_training_ended(line);
  }
  if (!is_scraped && !parsed.epoch && parsed.metrics.empty()) {
    // An epoch's time on a line of its own.
    if (parsed.coarse_seconds && latest_epoch_ && !announced_epoch_ && keras_names_.empty())
      add(std::move(parsed), latest_epoch_, now);
    if (latest_epoch_) trailing_.read_line(line, classifier_);
    collector_.origins().stamp(trailing_.figures());
    collector_.origins().stamp(tables_.open_box());
    return;
  }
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

bool FreeTextParser::scrape(std::string_view line, ParsedLine& parsed) {
  return scraper_.scrape(line, parsed, [&](const std::string& name, std::string_view text) {
    collector_.warn(fmt::format("'scrape' skipped {} as {}, because it is not a plain number",
                                in_quotes(text), in_quotes(name)));
    if (name == collector_.ranked_metric())
      collector_.warn_of_ranking(fmt::format(
          "'scrape' found values of {} that are not plain numbers, and they do not count", in_quotes(name)));
  });
}

// LightGBM ends a fit by printing its best round, which may be one that it has not printed before.
ParsedLine FreeTextParser::read_best_round(std::string_view line, bool has_stopped_early) {
  ParsedLine best = read_boosting_line(line).value_or(ParsedLine());
  if (!best.epoch) return best;
  if (!has_named_epoch()) {
    collector_.note_fold(++best_rounds_, MetricSource::kOutput);
    best.epoch.reset();
    return best;
  }
  const double epoch = std::max(*best.epoch, first_printed_.value_or(1)) + offset_;
  if (epoch >= *latest_epoch_) return best;
  if (has_stopped_early && !collector_.scores_best() &&
      std::ranges::count(best.metrics, collector_.ranked_metric(), &Metric::name) > 0)
    collector_.warn_of_ranking(
        "LightGBM kept its best round, but the last round counts; add 'summary: best' to 'metric'");
  best.epoch = epoch;
  pass_on(std::move(best), 0);
  return {};
}

ParsedLine FreeTextParser::read_other(std::string_view line) {
  constexpr std::size_t kMaxHeadingBytes = 60;
  const bool is_heading = line.size() < kMaxHeadingBytes && trim(line).ends_with(':') &&
                          line.find_first_of("0123456789") == kNotFound;
  const std::string heading = std::exchange(heading_, is_heading ? line : "");
  if (is_in_settings_dump(line)) return {};
  if (auto round = read_catboost_line(line)) return std::move(*round);
  const bool may_name_result = classifier_.may_name_result_or_epoch(line);
  if (auto row = tables_.read(line, may_name_result, classifier_)) return without_repeats(std::move(*row));
  // Reject most lines cheaply here, since a trial may print a flood of them.
  if (heading.empty() && !may_name_result && !starts_with_counter(line) && !scraper_.matches(line)) return {};
  if (heading.ends_with("iteration is:")) return read_best_round(line, heading.starts_with("Early"));
  if (!may_contain_metrics(line) || is_library_noise(line)) return {};
  if (auto round = read_boosting_line(line)) return std::move(*round);
  if (auto dictionary = read_dictionary_line(line, classifier_)) return std::move(*dictionary);
  // Under another program's epochs, these iterations would be batches.
  if (auto pass = read_scikit_learn_line(line);
      pass && !announced_epoch_ && (pass->epoch == 1 || pass->epoch == latest_iteration_ + 1)) {
    if (!latest_epoch_ || is_counting_ || latest_iteration_ > 0) {
      latest_iteration_ = *pass->epoch;
      return std::move(*pass);
    }
  }
  ParsedLine parsed = read_prose(heading + " " + std::string(line));
  if (line.find("%|") != kNotFound) {
    // This is a tqdm bar. Until it is full, it may still show the previous epoch's metrics.
    if (parsed.epoch && line.find("100%|") == kNotFound) parsed.metrics.clear();
    // An evaluation's bar belongs to the epoch before it, and any other to the epoch in progress.
    parsed.has_step = !(has_named_epoch() && !parsed.epoch && is_evaluation_bar(line));
  }
  return parsed;
}

// A table may only sum up what other lines have reported. It must not then add epochs, or replace their
// values.
ParsedLine FreeTextParser::without_repeats(ParsedLine row) {
  if (row.epoch && (!latest_epoch_ || is_counting_) && keras_names_.empty()) has_epochs_from_table_ = true;
  if (row.epoch && !has_epochs_from_table_) return {};
  if (!row.epoch && !row.has_step) {
    std::erase_if(row.metrics, [&](const Metric& metric) {
      return names_in_latest_epoch_.contains(metric.name) && !table_names_.contains(metric.name);
    });
  }
  for (const Metric& metric : row.metrics) {
    if (table_names_.size() < kMaxMetrics) table_names_.insert(metric.name);
  }
  return row;
}

ParsedLine FreeTextParser::read_prose(const std::string& line) {
  ProseLine prose = read_prose_line(line, classifier_, open_phase_);
  for (const std::string& name : prose.in_two_units)
    collector_.warn_of_ranking(in_quotes(name) +
                               " is printed in two units at once, which is not read; print one number");
  if (prose.parsed.metrics.empty() && !prose.parsed.epoch) return std::move(prose.parsed);
  open_phase_ = prose.is_batch && prose.phase != "train" ? prose.phase : "";
  // Nothing is trained before step 0, so earlier figures came from elsewhere, such as a listing of the
  // source.
  if (prose.is_step_zero && !prose.parsed.epoch && is_counting_ && !std::exchange(has_seen_step_, true)) {
    latest_epoch_.reset();
    tracker_.discard_counted_epochs();
  }
  has_seen_step_ |= prose.is_step_zero;
  return std::move(prose.parsed);
}

// A dump of settings begins with a heading such as "Config:". Its lines are indented, or are headings.
bool FreeTextParser::is_in_settings_dump(std::string_view line) {
  static const RE2 kHeading(
      R"((?i)\b(?:settings|config(?:uration)?|arguments|args|options|hyper-?parameters|hparams):\s*$)");
  static const RE2 kSetting(R"(\s+(?:- )?[\w.-]+(?::| =)(?: +[^:=]+)?|[\w.-]+:\s*)");
  const re2::StringPiece text(line.data(), line.size());
  static const RE2 kResultsHeading(
      R"(\W*(?:[Rr]esults?|[Mm]etrics|[Ss]cores|[Ss]ummary|[Ee]valuation|[Vv]alidation|Test|Final)\b)");
  if (re2::StringPiece start = text;
      is_after_settings_heading_ && RE2::FullMatch(text, kSetting) && !RE2::Consume(&start, kResultsHeading))
    return true;
  is_after_settings_heading_ = trim(line).ends_with(':') && RE2::PartialMatch(text, kHeading);
  return false;
}

// A test after training often prints the same names as validation did.
void FreeTextParser::keep_later_scores_apart(ParsedLine& parsed) {
  const bool is_same_epoch = !parsed.epoch || std::ceil(*parsed.epoch) + offset_ == latest_epoch_;
  // A library that reports the epochs also reports what follows them.
  if (tracker_.has_logged_epochs() || !has_training_ended_ || is_counting_ || !is_same_epoch ||
      announced_epoch_ || !keras_names_.empty())
    return;
  for (Metric& metric : parsed.metrics) {
    if (names_in_latest_epoch_.contains(metric.name)) collector_.rename_as_final(metric);
  }
}

// The script's own mean over the folds must not replace the last fold's value. A line that the first fold
// also had, such as "Average loss", is not that mean.
void FreeTextParser::keep_mean_of_folds_apart(ParsedLine& parsed, std::string_view line) {
  static const RE2 kMean(R"((?i)\b(?:mean|average|avg|overall|cv|cross.validat\w+)\b)");
  const auto objective = std::ranges::find(parsed.metrics, classifier_.ranked_metric(), &Metric::name);
  if (parsed.epoch || objective == parsed.metrics.end() ||
      !RE2::PartialMatch({line.data(), line.size()}, kMean))
    return;
  first_fold_has_mean_ |= offset_ == 0 && !collector_.has_several_folds();
  if (!first_fold_has_mean_) objective->name.insert(0, "mean_");
}

void FreeTextParser::resolve_total_time(ParsedLine& parsed, double epoch, Seconds now) {
  if (!parsed.coarse_seconds || !parsed.may_be_total_time) return;
  parsed.coarse_seconds = total_time_.add(epoch, *parsed.coarse_seconds);
  for (const auto& [earlier, seconds] : total_time_.take_corrections())
    pass_on({.epoch = earlier, .seconds = seconds}, now);
}

void FreeTextParser::finish(Seconds now) {
  ParsedLine last{.metrics = trailing_.figures()};
  std::erase_if(last.metrics,
                [&](const Metric& metric) { return names_in_latest_epoch_.contains(metric.name); });
  if (!last.metrics.empty() && !announced_epoch_ && tracker_.wants_free_text()) pass_on(std::move(last), now);
}

void FreeTextParser::read_keras(KerasFrame frame, bool redraws, Seconds now) {
  // Other libraries draw the same bar, as for an evaluation's speed.
  const auto is_result = [&](const Metric& metric) { return classifier_.is_result(metric.name); };
  if (keras_names_.empty() && has_named_epoch() && !announced_epoch_ &&
      std::ranges::none_of(frame.parsed.metrics, is_result))
    return;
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
    tracker_.discard_counted_epochs();
  }
  const double printed = std::ceil(*parsed.epoch);
  const bool has_values = !parsed.metrics.empty() || parsed.seconds || parsed.coarse_seconds;
  if (latest_epoch_ && printed + offset_ < *latest_epoch_ + (is_header_line ? 1 : 0)) {
    const bool starts_over = is_header_line || printed <= first_printed_.value_or(1);
    if (!starts_over) return;  // it refers to an earlier epoch, as a summary does
    start_fold(printed);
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

void FreeTextParser::start_fold(double printed) {
  // A loop that calls `fit` for one epoch at a time has no folds.
  const bool had_several_epochs = *latest_epoch_ - offset_ > printed;
  offset_ = *latest_epoch_ + 1 - printed;
  if ((averages_folds_ || had_several_epochs) && !tracker_.is_in_framework_loop()) tracker_.start_fold();
}

void FreeTextParser::add_without_epoch(ParsedLine parsed, Seconds now) {
  if (announced_epoch_) {
    if (!first_printed_) first_printed_ = *announced_epoch_ - offset_;
    is_under_header_ = true;
    return add(std::move(parsed), announced_epoch_, now);
  }
  if (parsed.has_step && !is_under_header_) return pass_on(std::move(parsed), now);
  if (tracker_.is_counting_tagged_lines()) return;

  const auto is_repeat = [&](const Metric& metric) { return names_in_latest_epoch_.contains(metric.name); };
  const bool repeats = std::ranges::any_of(parsed.metrics, is_repeat) ||
                       (parsed.seconds && names_in_latest_epoch_.contains("seconds"));
  if (!latest_epoch_ && tracker_.has_earlier_free_text_epochs() &&
      std::ranges::all_of(parsed.metrics, is_post_training_metric)) {
    // The trial resumed from its last checkpoint, and had only the test left to run.
    return pass_on(std::move(parsed), now);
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
  if (epoch && std::exchange(latest_epoch_, epoch) != epoch) {
    names_in_latest_epoch_.clear();
    trailing_.forget();
    has_training_ended_ = false;
  }
  if (epoch) resolve_total_time(parsed, *epoch, now);
  for (const Metric& metric : parsed.metrics) {
    if (names_in_latest_epoch_.size() < kMaxMetrics) names_in_latest_epoch_.insert(metric.name);
  }
  if (parsed.seconds) names_in_latest_epoch_.insert("seconds");
  announced_epoch_.reset();
  parsed.epoch = epoch;
  parsed.is_epoch_counted = is_counting_;
  pass_on(std::move(parsed), now);
}

}  // namespace sweep
