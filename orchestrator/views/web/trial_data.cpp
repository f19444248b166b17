#include "orchestrator/views/web/trial_data.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

// The page shows three digits, and more would only make it larger.
Value shortened_seconds(const Value& seconds) {
  return seconds.is_number() ? Value(Value::number(fmt::format("{:.4g}", seconds.real()))) : seconds;
}

// The page shows the start to the minute, but counts a running attempt's time from it.
Value describe_attempt(const Fields& attempt) {
  Fields kept;
  for (const std::string name :
       {"state", "reason", "detail", "host", "started_at", "seconds", "cpu_seconds", "peak_rss_bytes"}) {
    const Value& value = field(attempt, name);
    if (value.is_null()) continue;
    kept.push_back({name, name.ends_with("seconds") ? shortened_seconds(value) : value});
    if (name == "started_at" && field(attempt, "state").argument() != name_of(State::kRunning))
      kept.back().value = value.argument().substr(0, std::string_view("2031-04-05T06:07").size()) + "Z";
  }
  if (field(attempt, "discarded").real() != 0) kept.push_back({"discarded", true});
  return kept;
}

Value describe_code(const Fields& attempt) {
  constexpr std::size_t kHashDigits = 12;
  Fields code = field(attempt, "code_hashes").fields();
  if (const Value& commit = field(attempt, "git_commit"); !commit.is_null())
    code.push_back({"git commit", commit});
  for (Field& each : code) each.value = each.value.argument().substr(0, kHashDigits);
  return code;
}

}  // namespace

Value read_log_tail(const SweepReader& reader, std::int64_t trial, std::size_t attempt, LogExtent extent) {
  // A trial could replace its log with a FIFO, or with a link to a private file that would then be in the
  // page.
  const Descriptor file =
      try_open(log_path(trial_folder(reader.sweep().folder, trial), static_cast<int>(attempt)),
               O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!file) return {};
  const std::int64_t start =
      std::max<std::int64_t>(0, ::lseek(file.get(), 0, SEEK_END) - static_cast<std::int64_t>(extent.bytes));
  const std::string text = read_at(file, start, extent.bytes);
  const std::size_t first_break = text.find('\n');
  const bool drops_partial_line =
      start > 0 && first_break != std::string::npos && first_break + 1 < text.size();
  return last_lines(std::string_view(text).substr(drops_partial_line ? first_break + 1 : 0), extent.lines);
}

std::size_t max_log_bytes(std::size_t trials) {
  return std::clamp<std::size_t>(4'000'000 / trials, 200, 16'000);
}

TrialDescriber::TrialDescriber(const SweepReader& reader, std::vector<std::string> parameters)
    : reader_(reader), parameters_(std::move(parameters)), confirmations_(confirmations_by_trial(reader)) {
  for (const auto& [text, trials] : trials_by_warning(reader)) {
    for (const std::int64_t trial : trials) warnings_[trial].push_back(text);
  }
}

std::int64_t TrialDescriber::share(Value value) {
  const auto [entry, is_new] = shared_indexes_.emplace(value.json(), std::ssize(shared_values_));
  if (is_new) shared_values_.push_back(std::move(value));
  return entry->second;
}

std::string TrialDescriber::describe(const ListedTrial& trial, const PackedCurves& curves,
                                     std::size_t log_bytes) {
  constexpr std::size_t kMaxLogLines = 40;
  // Values are sent as text, since JavaScript would round a 64-bit seed.
  std::vector<Value> values;
  for (const std::string& name : parameters_) {
    const Value* value = find_path(trial.point, name);
    values.push_back(value == nullptr ? Value() : value->is_number() ? value->json() : value->argument());
  }
  const std::vector<Fields> attempts = reader_.attempts(trial.number);
  std::vector<Value> described(attempts.size());
  std::ranges::transform(attempts, described.begin(), describe_attempt);
  std::vector<std::string> command;
  for (const Value& word : field(attempts.back(), "command").items()) command.push_back(word.argument());

  Fields fields = {{"number", trial.number},
                   {"state", name_of(trial.state)},
                   {"reason", trial.reason},
                   {"current", trial.is_current},
                   {"params", std::move(values)},
                   {"objective", trial.objective},
                   {"seconds", shortened_seconds(trial.seconds)},
                   {"epochs", trial.epochs},
                   {"epochSeconds", shortened_seconds(curves.median_epoch)},
                   {"best", curves.best},
                   {"code", share(describe_code(attempts.back()))},
                   {"sources", share(curves.sources)},
                   {"attempts", std::move(described)},
                   {"command", shell_line(command)},
                   {"log", log_bytes == 0 ? Value()
                                          : read_log_tail(reader_, trial.number, attempts.size(),
                                                          {log_bytes, kMaxLogLines})}};
  if (trial.is_infeasible) fields.push_back({"infeasible", true});
  if (!trial.note.is_null()) fields.push_back({"note", trial.note});
  if (trial.state == State::kFailed)
    fields.push_back({"error", field(attempts.back(), log_bytes == 0 ? "detail" : "error")});
  if (confirmations_.contains(trial.number))
    fields.push_back({"confirmation", confirmations_.at(trial.number)});
  if (warnings_.contains(trial.number)) fields.push_back({"warnings", share(warnings_.at(trial.number))});
  std::string json = Value(std::move(fields)).json();
  json.back() = ',';
  return json + R"("times":)" + curves.times + R"(,"curves":)" + curves.json + '}';
}

}  // namespace sweep
