#include "orchestrator/views/web/trial_data.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/model/layout.h"

namespace sweep {
namespace {

Value read_log_tail(const fs::path& path, std::size_t bytes) {
  constexpr std::size_t kMaxLines = 40;
  // A trial could replace its log with a FIFO, or with a link to a private file that would then be in the
  // page.
  const Descriptor file = try_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!file) return {};
  const std::int64_t start =
      std::max<std::int64_t>(0, ::lseek(file.get(), 0, SEEK_END) - static_cast<std::int64_t>(bytes));
  const std::string text = read_at(file, start, bytes);
  const std::size_t first_break = text.find('\n');
  const bool drops_partial_line =
      start > 0 && first_break != std::string::npos && first_break + 1 < text.size();
  return last_lines(std::string_view(text).substr(drops_partial_line ? first_break + 1 : 0), kMaxLines);
}

Value describe_attempt(const Fields& attempt) {
  Fields kept;
  for (const char* name :
       {"state", "reason", "detail", "host", "started_at", "seconds", "cpu_seconds", "peak_rss_bytes"}) {
    if (const Value& value = field(attempt, name); !value.is_null()) kept.push_back({name, value});
  }
  return kept;
}

}  // namespace

std::size_t max_log_bytes(std::size_t trials) {
  return std::clamp<std::size_t>(4'000'000 / trials, 200, 16'000);
}

std::string trial_data(const SweepReader& reader, const ListedTrial& trial,
                       const std::vector<std::string>& parameters, const PackedCurves& curves,
                       std::size_t log_bytes) {
  // Values are sent as text, since JavaScript would round a 64-bit seed.
  std::vector<Value> values;
  for (const std::string& name : parameters) {
    const Value* value = find_path(trial.point, name);
    values.push_back(value == nullptr ? Value() : value->is_number() ? value->json() : value->argument());
  }
  const std::vector<Fields> attempts = reader.attempts(trial.number);
  std::vector<Value> described(attempts.size());
  std::ranges::transform(attempts, described.begin(), describe_attempt);
  std::vector<std::string> command;
  for (const Value& word : field(attempts.back(), "command").items()) command.push_back(word.argument());
  const fs::path log =
      log_path(trial_folder(reader.sweep().folder, trial.number), static_cast<int>(attempts.size()));

  std::string json = Value(Fields{{"number", trial.number},
                                  {"state", name_of(trial.state)},
                                  {"reason", trial.reason},
                                  {"current", trial.is_current},
                                  {"params", std::move(values)},
                                  {"objective", trial.objective},
                                  {"seconds", trial.seconds},
                                  {"epochs", trial.epochs},
                                  {"epochSeconds", curves.median_epoch},
                                  {"best", curves.best},
                                  {"attempts", std::move(described)},
                                  {"command", shell_line(command)},
                                  {"log", log_bytes == 0 ? Value() : read_log_tail(log, log_bytes)}})
                         .json();
  json.back() = ',';
  if (trial.is_infeasible) json += R"("infeasible":true,)";
  return json + R"("curves":)" + curves.json + '}';
}

}  // namespace sweep
