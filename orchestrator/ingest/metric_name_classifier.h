#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "orchestrator/ingest/keyword_filter.h"
#include "orchestrator/model/space.h"

namespace sweep {

// Turns both "Val Loss" and "val-loss" into "val_loss".
std::string normalize_name(std::string_view name);

// Tells the names of results, such as a loss, from the other names that a script prints beside a number.
class MetricNameClassifier {
 public:
  MetricNameClassifier(std::string objective, const Point& parameters,
                       const std::vector<std::string>& other_figures);

  // Whether the name is that of a loss, an accuracy or a similar metric, or the sweep file names it.
  bool is_result(std::string_view name) const;
  // A fast filter that returns false only if the text names no result and no epoch. Text with a \u escape
  // always passes, since JSON may spell a name that way.
  bool may_name_result_or_epoch(std::string_view text) const {
    return keywords_.matches(text) || text.find("\\u") != std::string_view::npos;
  }
  // The same by its words alone.
  bool is_usual_result(std::string_view name) const;
  // The sweep file's spelling, if another objective or a constraint names this figure. Otherwise null.
  const std::string* other_figure(std::string_view name) const;
  bool has_other_figures() const { return !other_figures_.empty(); }
  bool is_parameter(std::string_view name) const { return parameters_.contains(normalize_name(name)); }

  const std::string& objective() const { return objective_; }
  // The metric that trials print: X for an objective `X.min`, and otherwise the objective.
  const std::string& ranked_metric() const { return ranked_metric_; }
  const std::string& normalized_objective() const { return normalized_objective_; }

 private:
  std::string objective_;
  std::string normalized_objective_;
  std::string ranked_metric_;
  std::set<std::string> parameters_;
  std::map<std::string, std::string> other_figures_;  // by normalized name
  KeywordFilter keywords_;
};

}  // namespace sweep
