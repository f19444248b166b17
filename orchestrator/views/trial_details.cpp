#include "orchestrator/views/trial_details.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/store/best_epoch.h"
#include "orchestrator/store/steps.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"
#include "orchestrator/views/text_plot.h"
#include "orchestrator/views/trial_series.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxEpochsShown = 30;

// Passes on each epoch as {epoch, seconds, metrics}.
class EpochObjects : public RowSink {
 public:
  explicit EpochObjects(std::function<void(Value)> take) : take_(std::move(take)) {}

  void begin(const std::vector<std::string>& columns) override { columns_ = columns; }
  void add(const std::vector<Value>& row) override {
    Fields metrics;
    for (std::size_t i = kFirstMetric; i < row.size(); ++i) {
      if (!row[i].is_null()) metrics.push_back({columns_[i].substr(columns_[i].find('.') + 1), row[i]});
    }
    take_(Fields{{"epoch", row[1]}, {"seconds", row[2]}, {"metrics", std::move(metrics)}});
  }
  void end() override {}

 private:
  static constexpr std::size_t kFirstMetric = 3;
  std::function<void(Value)> take_;
  std::vector<std::string> columns_;
};

// Adds the epochs as "history", one at a time.
void write_json_with_history(const SweepReader& reader, std::int64_t number, Fields trial, std::FILE* out) {
  trial.push_back({"history", std::vector<Value>()});
  const std::string json = Value(std::move(trial)).json();
  fmt::print(out, "{}", json.substr(0, json.rfind(']')));
  const char* separator = "";
  EpochObjects epochs(
      [&](const Value& epoch) { fmt::print(out, "{}{}", std::exchange(separator, ","), epoch.json()); });
  reader.epochs(number, epochs);
  fmt::print(out, "]}}\n");
}

class TrialTextWriter {
 public:
  explicit TrialTextWriter(std::FILE* out) : out_(out) {}

  void write_summary(const StoredSweep& sweep, const Fields& trial, bool shows_best) const {
    fmt::print(out_, "Trial {} of {}: {}{}\n", field(trial, "trial").argument(), printable(sweep.name),
               outcome(trial), field(trial, "current").real() != 0 ? "" : ", outside the present space");
    for (const char* name : {"error", "note"}) {
      if (!field(trial, name).is_null()) line(name, display_text(field(trial, name)));
    }
    if (!field(trial, "objective").is_null())
      line("objective", printable(sweep.objective->name) + " " + display_text(field(trial, "objective")));
    if (const Value& feasible = field(trial, "feasible"); !sweep.constraints.empty() && !feasible.is_null())
      line("feasible",
           printable((feasible.real() != 0 ? "yes, by " : "no, by ") + join(sweep.constraints, "; ")));
    const bool is_by_step = !field(trial, "best_step").is_null();
    if (const Value& best = field(trial, is_by_step ? "best_step" : "best_epoch");
        shows_best && !best.is_null())
      line(is_by_step ? "best step" : "best epoch",
           best.argument() + ": " + display_metrics(field(trial, "best").fields()));
    line("params", display_fields(field(trial, "params").fields()));
    line("seed", field(trial, "trial_seed").argument());
    line("folder", printable(field(trial, "folder").argument()));
  }

  void write_attempt(const Fields& attempt) const {
    const Value& seconds = field(attempt, "seconds");
    const Value& detail = field(attempt, "detail");
    fmt::print(out_, "\nAttempt {}: {}{}{}\n", field(attempt, "attempt").argument(), outcome(attempt),
               seconds.is_null() ? "" : " after " + format_duration(seconds.real()),
               detail.is_null() ? "" : ": " + display_text(detail));
    if (field(attempt, "discarded").real() != 0) line("discarded", "by `sweep redo`");
    if (const Value& queued = field(attempt, "queued_at"); !queued.is_null())
      line("queued", display_text(queued));
    if (!field(attempt, "host").is_null())
      line("started", fmt::format("{} on {}, pid {}", display_text(field(attempt, "started_at")),
                                  display_text(field(attempt, "host")), display_text(field(attempt, "pid"))));
    if (const auto peak = field(attempt, "peak_rss_bytes").integer()) {
      line("used", fmt::format("{} of CPU, {} of memory",
                               format_duration(field(attempt, "cpu_seconds").real()), format_size(*peak)));
    }
    if (const Value& startup = field(attempt, "startup_seconds"); !startup.is_null()) {
      line("start-up",
           format_duration(startup.real()) + (field(attempt, "warm").real() != 0 ? ", warm" : ""));
    }
    std::vector<std::string> command;
    for (const Value& word : field(attempt, "command").items()) command.push_back(word.argument());
    line("command", shell_line(command));
    for (const char* name : {"cwd", "slurm_job", "gpus", "git_commit", "script_hash"}) {
      if (!field(attempt, name).is_null()) line(name, display_text(field(attempt, name)));
    }
    if (const std::size_t files = field(attempt, "code_hashes").fields().size(); files > 1)
      line("code", fmt::format("{} files, whose hashes --format json gives", files));
    if (field(attempt, "error_tail").is_null()) return;
    const std::string tail = field(attempt, "error_tail").argument();
    for (const std::string_view text : split(tail, '\n')) fmt::print(out_, "  | {}\n", printable(text));
  }

  void write_epochs(const std::vector<Value>& epochs, const Fields& metrics) const {
    if (epochs.empty()) return;
    const std::size_t first = epochs.size() - std::min(epochs.size(), kMaxEpochsShown);
    fmt::print(
        out_, "\n{}",
        first == 0 ? "" : fmt::format("The last {} epochs (--format csv gives all):\n", kMaxEpochsShown));
    std::vector<Fields> rows;
    for (std::size_t i = first; i < epochs.size(); ++i) {
      const Fields& epoch = epochs[i].fields();
      Fields& row = rows.emplace_back(Fields{epoch[0], {"seconds", display_seconds(epoch[1].value)}});
      for (const Field& metric : metrics)
        row.push_back({metric.name, field(field(epoch, "metrics").fields(), metric.name)});
    }
    write_rows(rows, Format::kTable, out_);
  }

  void write_steps(std::vector<Fields> steps) const {
    if (steps.empty()) return;
    const bool has_more = steps.size() > kMaxEpochsShown;
    if (has_more) steps.erase(steps.begin());
    fmt::print(out_, "\n{}",
               has_more
                   ? fmt::format("The last {} steps (`sweep export --steps` gives all):\n", kMaxEpochsShown)
                   : "");
    write_rows(steps, Format::kTable, out_);
  }

  void write_plots(const SweepReader& reader, const Timeline& timeline) const {
    constexpr std::size_t kMaxPanels = 6;
    const StoredSweep& sweep = reader.sweep();
    std::vector<Series> series = trial_metric_series(reader, timeline);
    if (timeline.epochs.size() < 2 && std::ranges::none_of(series, &Series::is_by_step)) return;
    std::vector<Panel> panels =
        group_into_panels(std::move(series), sweep.objective ? sweep.objective->name : "");
    std::erase_if(panels, [](const Panel& panel) { return panel.is_flat; });  // the table shows these
    std::vector<Panel> costs = group_into_panels(cost_series(timeline));
    std::erase_if(costs, [](const Panel& panel) {
      return (panel.title != kEpochTimeSeries && panel.title != kStepTimeSeries &&
              panel.title != kMemorySeries) ||
             panel.series[0].points.size() < 2;
    });
    const std::size_t left_out = panels.size() - std::min(panels.size(), kMaxPanels - costs.size());
    panels.resize(panels.size() - left_out);
    std::ranges::move(costs, std::back_inserter(panels));
    fmt::print(out_, "{}", draw_text_plots(panels, Terminal(::fileno(out_))));
    if (left_out > 0)
      fmt::print(out_, "\n`sweep report` has {} more.\n",
                 count_with_noun(static_cast<std::int64_t>(left_out), "plot"));
  }

 private:
  static std::string outcome(const Fields& row) {
    const Value& reason = field(row, "reason");
    return display_text(field(row, "state")) +
           (reason.is_null() ? "" : fmt::format(" ({})", display_text(reason)));
  }

  static std::string display_metrics(const Fields& metrics) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : metrics) pairs.push_back(printable(name) + "=" + display_text(value));
    return join(pairs, " ");
  }

  void line(std::string_view label, const std::string& text) const {
    if (!text.empty()) fmt::print(out_, "  {:<13}{}\n", label, text);
  }

  std::FILE* out_;
};

}  // namespace

void write_trial_details(const SweepReader& reader, std::int64_t number, Format format, bool with_plots,
                         std::FILE* out) {
  Fields trial = reader.trial(number);
  if (is_only_rows(format)) return reader.epochs(number, *make_table_writer(format, out));

  const std::vector<Fields> attempts = reader.attempts(number);
  const Fields metrics = reader.last_metrics(number);
  trial.push_back({"folder", trial_folder(reader.sweep().folder, number).string()});
  const BestEpoch best = best_epoch(reader, number);
  trial.insert(
      trial.end(),
      {{"best_epoch", best.epoch}, {"best_step", best.step}, {"best", metrics_at(reader, number, best)}});
  const std::vector<Finding> findings = findings_by_trial(reader, {number})[number];
  const Value confirmation = confirmations_by_trial(reader)[number];
  if (format == Format::kJson) {
    std::vector<Value> described(findings.size());
    std::ranges::transform(findings, described.begin(), [](const Finding& each) { return fields_of(each); });
    trial.push_back({"disturbed", worst_cause(findings)});
    trial.push_back({"findings", std::move(described)});
    trial.push_back({"confirmation", confirmation});
    trial.push_back({"metrics", metrics});
    trial.push_back({"attempts", std::vector<Value>(attempts.begin(), attempts.end())});
    return write_json_with_history(reader, number, std::move(trial), out);
  }
  const TrialTextWriter writer(out);
  writer.write_summary(reader.sweep(), trial, scores_by_best_epoch(reader));
  for (const Fields& attempt : attempts) writer.write_attempt(attempt);
  std::vector<Value> epochs;
  EpochObjects collector([&](Value epoch) { epochs.push_back(std::move(epoch)); });
  reader.last_epochs(number, kMaxEpochsShown + 1, collector);
  writer.write_epochs(epochs, metrics);
  if (epochs.size() <= 1)
    writer.write_steps(last_steps(reader, number, step_names(reader, number), kMaxEpochsShown + 1));
  if (with_plots) writer.write_plots(reader, load_timeline(reader, number));
  for (const Finding& finding : findings)
    fmt::print(out, "\n{}\n", describe(finding, Terminal(::fileno(out)), "Disturbed: "));
  if (!confirmation.is_null()) {
    fmt::print(out, "\n{}\n",
               Terminal(::fileno(out))
                   .wrap(display_text(field(confirmation.fields(), "summary")), "Run again alone: ", "  "));
  }
}

}  // namespace sweep
