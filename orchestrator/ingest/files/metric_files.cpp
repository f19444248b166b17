#include "orchestrator/ingest/files/metric_files.h"

#include <fmt/format.h>
#include <glob.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// `**/` stands for up to this many folders.
constexpr int kMaxGlobDepth = 6;

void add_matches(const std::string& pattern, std::vector<fs::path>& paths) {
  if (const auto stars = pattern.find("**/"); stars != std::string::npos) {
    std::string folders;
    // Any later `**` acts as `*`.
    for (int depth = 0; depth <= kMaxGlobDepth; ++depth, folders += "*/") {
      std::string rest = pattern.substr(stars + 3);
      RE2::GlobalReplace(&rest, R"(\*\*+)", "*");
      add_matches(pattern.substr(0, pattern.find_last_not_of('*', stars) + 1).append(folders).append(rest),
                  paths);
    }
    return;
  }
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_MARK, nullptr, &found);  // NOLINT(concurrency-mt-unsafe): only with GLOB_TILDE
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path);
  ::globfree(&found);
}

// The word, such as "train" or "val", by which a file or its folder is named. It is empty if there is none.
std::string phase_in_path(const fs::path& path) {
  static const RE2 kPhase(R"((?:^|[^a-z])(train|training|val|valid|validation|eval|test)(?:$|[^a-z]))");
  const bool is_events = path.filename().string().find("tfevents") != std::string::npos;
  std::string phase;
  if (is_events || !RE2::PartialMatch(lowercase(path.stem().string()), kPhase, &phase))
    RE2::PartialMatch(lowercase(path.parent_path().filename().string()), kPhase, &phase);
  return phase;
}

}  // namespace

MetricFiles::MetricFiles(std::vector<std::string> patterns, MetricCollector& collector,
                         EarlierAttempts earlier)
    : patterns_(std::move(patterns)), collector_(collector), earlier_(std::move(earlier)) {
  for (const fs::path& path : find_files()) {
    FileFollower& old = old_files_.try_emplace(path, path).first->second;
    old.mark_as_old();
    if (!is_own(path)) continue;
    old.rewind();
    for (MetricFile* file = file_at(path); file != nullptr && file->read();) {
    }
  }
}

bool MetricFiles::is_own(const fs::path& path) const {
  return !earlier_.folder.empty() && path.string().starts_with((earlier_.folder / "").string());
}

std::vector<fs::path> MetricFiles::find_files() const {
  std::vector<fs::path> paths;
  for (const std::string& pattern : patterns_) add_matches(pattern, paths);
  // A folder stands for the event files in it.
  for (const fs::path& path : std::vector(paths)) {
    if (!path.has_filename()) add_matches(escape_for_glob(path.string()) + "**/*tfevents*", paths);
  }
  std::erase_if(paths, [](const fs::path& path) { return !path.has_filename(); });
  // The first file to give a name keeps it, so training comes before evaluation.
  std::stable_partition(paths.begin(), paths.end(),
                        [](const fs::path& path) { return phase_in_path(path).starts_with("train"); });
  return paths;
}

MetricFile* MetricFiles::file_at(const fs::path& path) {
  if (const auto known = files_.find(path); known != files_.end()) return &known->second;
  const auto old = old_files_.find(path);
  if (old != old_files_.end() && !is_own(path) && !old->second.has_changed()) return nullptr;
  if (files_.size() == kMaxFiles) {
    collector_.warn(fmt::format(
        "'metric_files' matches more than the limit of {} files, and the others are ignored", kMaxFiles));
    return nullptr;
  }
  MetricFile::Handlers handlers{
      [this, path, phase = phase_in_path(path), fold = fold_named_in(path.string())](MetricFile::Row row) {
        on_row(std::move(row), path, phase, fold);
      },
      [this](const std::string& message) { collector_.warn(message); },
      [this](const std::string& message) { collector_.warn_of_ranking(message); },
      [this](std::int64_t first_epoch) { return collector_.logged_epochs().shift_for(first_epoch); },
      [this](const std::string& name) {
        if (name == collector_.ranked_metric())
          collector_.warn_of_ranking(fmt::format(
              "a metric file has values of {} that are not numbers, and they do not count", in_quotes(name)));
      }};
  return &files_
              .try_emplace(path, old == old_files_.end() ? FileFollower(path) : old->second, earlier_.epochs,
                           is_own(path), std::move(handlers))
              .first->second;
}

bool MetricFiles::read(Seconds now) {
  bool has_more = false;
  for (const fs::path& path : find_files()) {
    MetricFile* file = file_at(path);
    if (file == nullptr) continue;
    reading_ = {&file->follower(), now};
    has_more |= file->read();
    collector_.flush();
  }
  if (!has_more) previous_read_ = now;
  return has_more;
}

void MetricFiles::finish(bool succeeded, Seconds now) {
  while (read(now)) {
  }
  for (auto& [path, file] : files_) {
    reading_ = {&file.follower(), now};
    file.finish(succeeded);
  }
  collector_.flush();
  if (!succeeded || std::ranges::any_of(files_, [](const auto& entry) { return entry.second.has_rows(); }))
    return;
  collector_.warn(files_.empty() ? fmt::format("it wrote no file that 'metric_files' names, such as {}",
                                               patterns_.front())
                                 : fmt::format("no figure was found in {}; it needs named columns of numbers",
                                               files_.begin()->first.string()));
}

// The file's own time is more exact than that of our reading, unless its server's clock is off.
Seconds MetricFiles::time_of_rows() {
  constexpr Seconds kFileClockTick = 0.01;
  const auto [follower, now] = reading_;
  const Seconds age =
      std::chrono::duration<Seconds>(std::chrono::system_clock::now().time_since_epoch()).count() -
      follower->modified_at();
  const bool is_plausible = age >= -kFileClockTick && age <= now - previous_read_ + 1;
  collector_.tracker().clock().note_delay(was_suspended_ ? INFINITY
                                          : is_plausible ? kFileClockTick
                                                         : now - previous_read_,
                                          false);
  return is_plausible ? std::clamp(now - age, previous_read_, std::max(previous_read_, now)) : now;
}

void MetricFiles::keep_phases_apart(std::vector<Metric>& metrics, const std::string& phase) {
  for (Metric& metric : metrics) {
    if (phase_of_name_.size() <= kMaxMetrics) phase_of_name_.try_emplace(metric.name, phase);
    const auto first = phase_of_name_.find(metric.name);
    if (first == phase_of_name_.end() || first->second == phase) continue;
    const std::string apart = fmt::format("{}/{}", phase.empty() ? "other" : phase, metric.name);
    if (metric.name == collector_.ranked_metric())
      collector_.warn_of_ranking(
          fmt::format("two files give {}. The first keeps that name, and the other's is {}; check 'metric'",
                      in_quotes(metric.name), in_quotes(apart)));
    metric.name = apart;
  }
}

void MetricFiles::check_agreement(const ParsedLine& row, const fs::path& path) {
  const auto objective = std::ranges::find(row.metrics, collector_.ranked_metric(), &Metric::name);
  if (objective == row.metrics.end()) return;
  if (!first_objective_)
    first_objective_ = {path, {.epoch = row.epoch, .metrics = {*objective}, .step = row.step}};
  const auto& [first_path, first] = *first_objective_;
  const double value = first.metrics.front().value;
  if (path != first_path && row.epoch == first.epoch && row.step == first.step &&
      std::abs(objective->value - value) > 1e-3 * std::abs(value)) {
    collector_.warn_of_ranking(
        fmt::format("two files give different values of {}, and the one that is read last counts. Name only "
                    "one in 'metric_files', "
                    "or if they are folds, name them like fold1.csv",
                    in_quotes(objective->name)));
  }
}

void MetricFiles::on_row(MetricFile::Row row, const fs::path& path, const std::string& phase,
                         std::optional<int> fold) {
  ParsedLine& parsed = row.parsed;
  keep_phases_apart(parsed.metrics, phase);
  if (fold) {
    collector_.note_fold(*fold, MetricSource::kFile);
    const double earlier_epochs = epochs_before_fold_.try_emplace(*fold, latest_epoch_).first->second;
    if (parsed.epoch) latest_epoch_ = std::max(latest_epoch_, *parsed.epoch += earlier_epochs);
    parsed.run += mix_bits(static_cast<std::uint64_t>(*fold) + 1);
  } else {
    check_agreement(parsed, path);
  }
  if (row.starts_fold && *row.parsed.epoch > static_cast<double>(collector_.tracker().latest_epoch()))
    collector_.tracker().start_fold();
  collector_.origins().begin(row.place);
  collector_.add(std::move(row.parsed), MetricSource::kFile, time_of_rows());
}

std::string escape_for_glob(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace sweep
