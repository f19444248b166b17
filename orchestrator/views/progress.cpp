#include "orchestrator/views/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/views/diagnosis.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/table.h"

namespace sweep {
namespace {

constexpr Seconds kFrame = 0.1;
constexpr Seconds kTick = 1;  // keeps the times moving while trials are silent

std::string repeat(std::string_view text, int times) {
  std::string out;
  for (int i = 0; i < times; ++i) out += text;
  return out;
}

bool is_unrequested_interruption(const Verdict& verdict) {
  return verdict.attempt_state() == State::kInterrupted && verdict.reason != Reason::kStopped;
}

std::string whole_seconds(Seconds seconds) {
  return seconds < 10 ? fmt::format("{:.0f}s", seconds) : format_duration(seconds);
}

}  // namespace

Progress::Progress(Clock& clock, const SweepSpec& spec, const History& history, int jobs,
                   PreloadAdvice advice, EventStream* events)
    : clock_(clock),
      spec_(spec),
      jobs_(jobs),
      advice_(std::move(advice)),
      console_(clock),
      tally_{spec.total_trials(history), history.finished(), history.count(State::kFailed),
             history.count(State::kPruned), history.best},
      events_(events, tally_),
      earlier_seconds_(history.seconds_run) {
  events_.start(spec, jobs);
}

void Progress::on_begin(const Trial& trial, bool is_queued) {
  events_.begin_trial(trial, is_queued);
  running_[trial.number] = {console_.terminal().is_interactive() ? settings_of(trial.point) : "",
                            monotonic_seconds(), is_queued};
  redraw_soon();
}

void Progress::on_launch(const Trial& trial, const Launch& launch) {
  events_.launch(trial, launch);
  const auto running = running_.find(trial.number);
  if (running == running_.end() || !launch.node) return;
  running->second.node = printable(*launch.node);
  running->second.is_queued = false;
  running->second.began = monotonic_seconds();
  redraw_soon();
}

void Progress::on_usage(const Trial& trial, const UsageReport& report) {
  warn_of(doctor_.on_usage(trial, report));
}

void Progress::warn_of(const std::vector<Finding>& findings) {
  constexpr int kMaxOfOneCause = 5;
  for (const Finding& finding : findings) {
    const int count = ++findings_shown_[finding.explanation.cause];
    if (count > kMaxOfOneCause) continue;
    events_.warning(describe(finding, Terminal(-1)));
    console_.print(
        describe(finding, console_.terminal(), "warning: ") +
        (count == kMaxOfOneCause ? "\n  No more of this cause are shown; `sweep doctor` has them all." : ""));
  }
}

void Progress::on_epoch(const Trial& trial, const EpochReport& report) {
  doctor_.on_epoch(trial, report);
  events_.epoch(trial, report);
  const auto running = running_.find(trial.number);
  if (running == running_.end()) return;
  running->second.epoch = trial.epochs;
  if (!trial.objective_curve.empty()) running->second.objective = trial.objective_curve.back().value;
  redraw_soon();
}

void Progress::on_steps(const Trial& trial, const StepReport& report) {
  events_.steps(trial, report);
  const auto running = running_.find(trial.number);
  if (running == running_.end()) return;
  running->second.step = report.figures.back().step;
  if (!trial.objective_steps.empty() && trial.objective_curve.size() <= 1)
    running->second.objective = trial.objective_steps.back().value;
  redraw_soon();
}

void Progress::on_window(const Trial& trial, const StepWindow& window) {
  warn_of(doctor_.on_window(trial, window));
}

void Progress::on_end(const Trial& trial, const Exit& exit, const Verdict& verdict) {
  running_.erase(trial.number);
  if (are_results_lost_ && is_final(verdict.trial_state()))
    return on_notice(
        fmt::format("The end of trial {} could not be stored, so it will run again.", trial.number));
  warn_of(doctor_.on_end(trial));
  const State state = verdict.trial_state();
  if (is_final(state)) ++tally_.finished;
  if (state == State::kPruned) ++tally_.pruned;
  if (state == State::kCompleted || state == State::kPruned) time_left_.add_finished(exit.seconds);
  if (state == State::kFailed) ++tally_.failed;
  if (events_.is_wanted()) events_.end_trial(trial, exit, verdict, estimate_time_left());
  if (verdict.attempt_state() == State::kFailed) {
    console_.print(end_line(trial, exit, verdict) + error_output(trial, exit));
  } else if (!console_.terminal().is_interactive() || is_unrequested_interruption(verdict)) {
    console_.print(end_line(trial, exit, verdict));
  }
  if (verdict.objective && !exit.objective_origin.empty() && !std::exchange(has_shown_origin_, true)) {
    console_.print(cut_to_width(
        fmt::format(
            "Trial {}'s {}{} came from {}", trial.number,
            spec_.objective->summary == Summary::kBest || spec_.objective->averages_folds ? "last " : "",
            printable(spec_.objective->name), printable(exit.objective_origin)),
        300));
  }
  if (const auto advice = state == State::kCompleted ? advice_.add_completed(exit) : std::nullopt)
    on_notice(*advice);
  redraw_soon();
}

void Progress::on_point_score(const PointScore& score) {
  if (tally_.best && !is_better(spec_.objective->goal, score.objective, tally_.best->objective)) return;
  tally_.best = score;
  events_.best();
}

void Progress::on_point_added(const RequestedPoint& point) {
  // One within a space that will be used up only comes sooner.
  const bool is_extra = !point.coordinates || spec_.planned_trials({point}) != spec_.planned_trials();
  if (tally_.total && is_extra) *tally_.total += spec_.repeats;
  console_.print(fmt::format("Added to the queue: {}", settings_of(point.point)));
  redraw_soon();
}

void Progress::on_trial_warning(const Trial& trial, const std::string& message) {
  // What is wrong with one trial's output is usually wrong with all 625.
  if (!warnings_.admit(message)) return;
  events_.warning(fmt::format("trial {}: {}", trial.number, message));
  console_.print(fmt::format("{} trial {}: {}", console_.terminal().paint(TextStyle::kWarning, "warning:"),
                             trial.number, printable(message)));
}

void Progress::on_notice(const std::string& message) {
  events_.warning(message);
  console_.print(console_.terminal().paint(TextStyle::kWarning, message));
}

void Progress::on_ranking_warning(const std::string& text) {
  events_.warning(text);
  console_.print(
      console_.terminal().paint(TextStyle::kWarning, console_.terminal().wrap(text, "warning: ", "  ")));
}

void Progress::on_continue() {
  console_.forget_live();
}

std::string Progress::settings_of(const Point& point) const {
  Fields varying;
  for (const Parameter& parameter : spec_.space.parameters()) {
    if (const Value* value = find_path(point, parameter.name);
        value != nullptr && (parameter.varies() || (!parameter.formula && !is_in_space(parameter, *value))))
      varying.push_back({parameter.name, *value});
  }
  return display_fields(varying);
}

std::string Progress::fraction_done() const {
  return format_count(tally_.finished) + (tally_.total ? "/" + format_count(*tally_.total) : "");
}

std::string Progress::score(double objective) const {
  return fmt::format("{} {}", printable(spec_.objective->name), format_number(objective));
}

std::string Progress::end_line(const Trial& trial, const Exit& exit, const Verdict& verdict) const {
  const State state = verdict.attempt_state();
  std::string line = fmt::format(
      "[{}{}] trial {} {} {}", tally_.finished, tally_.total ? fmt::format("/{}", *tally_.total) : "",
      trial.number,
      console_.terminal().paint(state == State::kFailed                ? TextStyle::kBad
                                : is_unrequested_interruption(verdict) ? TextStyle::kWarning
                                                                       : TextStyle::kGood,
                                name_of(state)),
      state == State::kInterrupted && exit.seconds == 0 ? "before it began"
                                                        : "after " + format_duration(exit.seconds));
  if (verdict.objective) line += ", " + score(*verdict.objective);
  const Assessment& assessment = verdict.assessment;
  for (std::size_t i = 1; i < assessment.objectives.size(); ++i) {
    const std::string& name = spec_.other_objectives[i - 1].name;
    line += fmt::format(", {} {}", printable(name), display_figure(name, assessment.objectives[i]));
  }
  if (const std::string settings = settings_of(trial.point); !settings.empty())
    line += fmt::format(" ({})", settings);
  if (state == State::kFailed || state == State::kPruned || is_unrequested_interruption(verdict))
    line += ": " + printable(verdict.detail);
  if (const std::string error = verdict.printed_error(exit); !error.empty()) line += ": " + printable(error);
  if (const auto broken = std::ranges::find_if(assessment.excesses, [](double excess) { return excess > 0; });
      broken != assessment.excesses.end())
    line += "; it breaks " +
            in_quotes(spec_.constraints[static_cast<std::size_t>(broken - assessment.excesses.begin())]
                          .condition->text());
  if (verdict.reason == Reason::kCancelled)
    line += "; it will run again, so use `sweep stop` to end the sweep";
  if (verdict.will_retry) line += fmt::format("; retry {} of {} follows", trial.failures, spec_.retries);
  return line;
}

std::string Progress::error_output(const Trial& trial, const Exit& exit) {
  if (exit.error_tail.empty()) return "";
  if (exit.error_tail == last_error_output_)
    return fmt::format("\n    (the same error output as trial {})", last_error_trial_);
  last_error_output_ = exit.error_tail;
  last_error_trial_ = trial.number;
  std::string text;
  for (const std::string_view line : split(exit.error_tail, '\n'))
    text += "\n    | " + cut_to_width(line, 400);
  return text;
}

std::optional<Seconds> Progress::estimate_time_left() const {
  const Seconds now = monotonic_seconds();
  Seconds spent = 0;
  for (const auto& [number, trial] : running_) spent += trial.is_queued ? 0 : now - trial.began;
  const auto left =
      tally_.total ? time_left_.estimate(*tally_.total - tally_.finished, spent, jobs_) : std::nullopt;
  if (!spec_.time_budget) return left;
  return std::clamp(*spec_.time_budget - earlier_seconds_ - (now - began_), 0.0,
                    std::max(0.0, left.value_or(INFINITY)));
}

std::string Progress::bar_line(int width) const {
  std::string figures = " " + fraction_done() + (tally_.total ? "" : " done");
  if (tally_.pruned > 0) figures += fmt::format(" ({} pruned)", format_count(tally_.pruned));
  if (tally_.failed > 0) figures += fmt::format(", {} failed", format_count(tally_.failed));
  figures += fmt::format("  {} so far", whole_seconds(monotonic_seconds() - began_));
  if (const auto left = estimate_time_left()) figures += fmt::format(", about {} left", whole_seconds(*left));

  const Terminal& terminal = console_.terminal();
  const int length =
      !tally_.total ? 0 : std::clamp(width - display_width(figures), 0, std::min(30, width / 3));
  const int filled = static_cast<int>(length * (static_cast<double>(tally_.finished) /
                                                static_cast<double>(tally_.total.value_or(INT64_MAX))));
  return terminal.paint(TextStyle::kGood, repeat(terminal.shows_unicode() ? "\u2588" : "#", filled)) +
         terminal.paint(TextStyle::kFaint,
                        repeat(terminal.shows_unicode() ? "\u2591" : "-", length - filled)) +
         cut_to_width(figures, width - length);
}

std::string Progress::running_line(std::int64_t number, const Running& trial) const {
  return fmt::format("  trial {:<4} {:<9} {:>5}  {}{}", number,
                     trial.is_queued                  ? "queued"
                     : trial.step && trial.epoch <= 1 ? fmt::format("step {}", *trial.step)
                     : trial.epoch == 0               ? "started"
                                                      : fmt::format("epoch {}", trial.epoch),
                     whole_seconds(monotonic_seconds() - trial.began),
                     trial.objective
                         ? fmt::format("{:<{}}  ", score(*trial.objective), spec_.objective->name.size() + 9)
                         : "",
                     trial.node ? fmt::format("{}  on {}", trial.settings, *trial.node) : trial.settings);
}

void Progress::redraw_soon() {
  if (!console_.terminal().is_interactive() || std::exchange(is_redraw_due_, true)) return;
  redraw_timer_ = clock_.after(kFrame, [this] { redraw(); });
}

void Progress::redraw() {
  const Terminal& terminal = console_.terminal();
  const int width = terminal.width() - 1;
  const auto most_lines = static_cast<std::size_t>(std::clamp(terminal.height() - 4, 1, 17));
  std::vector<std::string> lines = {bar_line(width)};
  for (const auto& [number, trial] : running_) {
    const std::size_t not_shown = running_.size() + 1 - lines.size();
    const bool is_out_of_room = lines.size() == most_lines && not_shown > 1;
    lines.push_back(cut_to_width(
        is_out_of_room ? fmt::format("  and {} more", not_shown) : running_line(number, trial), width));
    if (is_out_of_room) break;
  }
  if (tally_.best) {
    const std::string line = fmt::format("  best: trial {}, {}  {}", tally_.best->trial,
                                         score(tally_.best->objective), settings_of(tally_.best->point));
    lines.push_back(terminal.paint(TextStyle::kBold, cut_to_width(line, width)));
  }
  console_.show_live(std::move(lines));
  is_redraw_due_ = false;
  redraw_timer_ = clock_.after(kTick, [this] { redraw(); });
}

}  // namespace sweep
