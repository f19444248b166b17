#include "orchestrator/ingest/prose_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/base/text.h"
#include "orchestrator/ingest/printed_duration.h"
#include "orchestrator/ingest/printed_unit.h"

namespace sweep {
namespace {

using WordSet = std::set<std::string_view>;

const WordSet kEpochWords = {"epoch", "ep"};
const WordSet kStepWords = {"step", "steps", "global_step", "batch", "iter", "iteration", "it"};
const WordSet kTimeWords = {"time", "seconds", "elapsed", "took", "duration", "epoch_time"};
// After one of these, a time is that of a part of the epoch, or of something else.
const WordSet kOtherTimeWords = {
    "batch",      "step",  "iter",      "iteration",  "data",      "load",       "loading", "save",
    "saving",     "write", "writing",   "checkpoint", "eval",      "evaluation", "val",     "valid",
    "validation", "test",  "inference", "remaining",  "estimated", "eta",        "current", "start"};
const WordSet kOtherEpochWords = {"at",   "best", "from",  "last",  "max",
                                  "next", "num",  "start", "until", "warmup"};
const WordSet kCheckpointWords = {"loaded", "loading", "restored", "restoring", "resumed", "resuming"};
const WordSet kEpochEndWords = {"complete", "completed", "done", "ended", "finished"};
const WordSet kQualifierWords = {"best", "highest", "lowest", "max", "min", "prev", "previous"};
const std::map<std::string_view, std::string_view> kPhases = {
    {"train", "train"}, {"training", "train"}, {"val", "val"},   {"valid", "val"},    {"validation", "val"},
    {"dev", "dev"},     {"eval", "eval"},      {"test", "test"}, {"testing", "test"}, {"vali", "val"},
};
// These name a phase only in a batch's line. Elsewhere they are too often part of a sentence.
const std::map<std::string_view, std::string_view> kPhasesOfBatches = {{"validate", "val"},
                                                                       {"validating", "val"},
                                                                       {"evaluate", "eval"},
                                                                       {"evaluating", "eval"},
                                                                       {"evaluation", "eval"}};

// A word, and the number after it if there is one.
struct Token {
  std::string word;
  std::string separator;
  std::string number;
  std::string divisor;  // the 10000 in "9880/10000"
  std::string suffix;   // what directly follows the number: a unit, or the rest of a date or a version
  std::string average;  // the 2.0 in "1.5 (2.0)", which is a batch's value and the running mean
  std::string_view from_number;  // the rest of the line
};

std::vector<Token> tokens_of(std::string_view line) {
  static const RE2 kToken(
      R"(([\pL\d_][\pL\d_./@-]*))"
      R"((?:(['"]? *[:=][ \t]*\[? *| *[\[#(] *| +(?:is|was):? +| +)(?:tensor\(|np\.float\d+\()?)"
      R"(([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf)\b))(?:/ *(\d+))?((?:[\pL%]|[-.:,]\d| *-+>)[\w%]*)?)"
      R"((?: \( *([-+.\de]+)\))?)?)");
  std::vector<Token> tokens;
  re2::StringPiece unread(line.data(), line.size());
  re2::StringPiece number;
  for (Token t; RE2::FindAndConsume(&unread, kToken, &t.word, &t.separator, &number, &t.divisor, &t.suffix,
                                    &t.average);) {
    t.word = lowercase(t.word.substr(0, t.word.find_last_not_of('.') + 1));
    t.number.assign(number.begin(), number.end());
    t.from_number = number.empty() ? "" : line.substr(static_cast<std::size_t>(number.data() - line.data()));
    tokens.push_back(t);
  }
  return tokens;
}

class ProseParser {
 public:
  ProseParser(std::string_view line, const MetricNameClassifier& classifier, std::string_view open_phase)
      : tokens_(tokens_of(line)), classifier_(classifier) {
    if (line.find('[') != std::string_view::npos) read_counters({line.data(), line.size()});
    const auto names_own_place = [](const Token& token) {
      return kPhases.contains(token.word) || kEpochWords.contains(token.word) ||
             kStepWords.contains(token.word);
    };
    if (!is_batch_ && !parsed_.epoch && std::ranges::none_of(tokens_, names_own_place))
      phase_ = summed_phase_ = open_phase;
  }

  ProseLine read() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      if (const auto phase = kPhases.find(token.word); phase != kPhases.end()) phase_ = phase->second;
      if (is_batch_ && kPhasesOfBatches.contains(token.word)) phase_ = kPhasesOfBatches.at(token.word);
      if (kCheckpointWords.contains(token.word) ||
          (kEpochWords.contains(token.word) && word_before(i) == "best"))
        return {};
      says_done_ |= kEpochEndWords.contains(token.word);
      if (token.number.empty() && parsed_.metrics.empty() && subject_.empty() &&
          classifier_.is_result(token.word))
        subject_ = token.word;
      if (token.number.empty() || (token.word[0] >= '0' && token.word[0] <= '9')) continue;
      if (other_figure_at(i) != nullptr) {
        read_pair(i);
      } else if (const auto first_word = start_of_time_name(i)) {
        read_time(*first_word, i);
      } else if (kEpochWords.contains(token.word)) {
        read_epoch(i);
      } else if (kStepWords.contains(token.word)) {
        parsed_.has_step = true;
        if (token.word != "batch" && token.word != "steps" && token.suffix.empty() && !parsed_.step)
          parsed_.step = as_step(value_of(token));
        is_step_zero_ |= token.number == "0" && token.word != "batch";
      } else {
        counts_batches_ |= token.word == "iters" || token.word == "batches";
        read_pair(i);
      }
    }
    if (is_batch_ || parsed_.has_step || counts_batches_) parsed_.coarse_seconds.reset();
    // On a line of its own, "Epoch 3 total time" is that epoch's.
    if (says_total_ && parsed_.metrics.empty()) parsed_.may_be_total_time = false;
    drop_echoed_settings();
    return {std::move(parsed_), std::string(phase_), is_batch_, is_step_zero_, std::move(in_two_units_)};
  }

 private:
  static double value_of(const Token& token) { return parse_real(token.number).value_or(0); }
  std::string_view word_before(std::size_t i) const {
    return i > 0 && tokens_[i - 1].number.empty() ? std::string_view(tokens_[i - 1].word) : "";
  }

  void read_counters(re2::StringPiece line) {
    // "[3,  2000]" and "[3/25][50/1583]" are the epoch and the batch. So is "Train: 3 [50/1583".
    static const RE2 kCounters(R"(^ *\[ *(\d{1,6})(?:, +\d+|/\d+\] ?\[ *\d+/\d+)\])");
    static const RE2 kPhaseAndCounters(R"((?i)\btrain(?:ing)?: *(\d{1,6}) *\[ *\d+/ *\d+)");
    static const RE2 kBatchAfterEpoch(R"((?i)epoch\W*\d+(?:/\d+)?\]?,? *\[ *\d+/ *\d+)");
    static const RE2 kBatchWithMeans(R"(\[ *\d+/ *\d+.*\d \( *[-\d.]+\))");
    if (double epoch = 0;
        RE2::PartialMatch(line, kCounters, &epoch) || RE2::PartialMatch(line, kPhaseAndCounters, &epoch))
      parsed_.epoch = epoch;
    is_batch_ = parsed_.epoch || RE2::PartialMatch(line, kBatchAfterEpoch) ||
                RE2::PartialMatch(line, kBatchWithMeans);
  }

  // If token i's number is a time, returns the index of its time word, as in "time taken" or "time this
  // epoch".
  std::optional<std::size_t> start_of_time_name(std::size_t i) const {
    const std::string& word = tokens_[i].word;
    if (word == classifier_.normalized_objective()) return std::nullopt;
    if (kTimeWords.contains(word)) return i;
    if ((word == "taken" || word == "used" || word == "spent" || word == "cost") && word_before(i) == "time")
      return i - 1;
    // "Time taken for epoch: 30", but not "Time taken for epoch 3: ...".
    if (word == "epoch" && tokens_[i].separator.find(':') != std::string::npos && word_before(i) == "for" &&
        word_before(i - 1) == "taken" && word_before(i - 2) == "time")
      return i - 3;
    const bool is_per_epoch = word == "epoch" && (word_before(i) == "this" || word_before(i) == "per");
    return is_per_epoch && kTimeWords.contains(word_before(i - 1)) ? std::optional(i - 2) : std::nullopt;
  }

  void read_time(std::size_t first_word, std::size_t i) {
    const Token& token = tokens_[i];
    const std::string_view before = word_before(first_word);
    if (!token.average.empty() || kOtherTimeWords.contains(before)) return;
    const auto seconds = read_printed_duration(token.from_number.substr(token.number[0] == '-' ? 1 : 0));
    const bool may_be_total = before == "total" || before == "elapsed" || token.word == "elapsed";
    if (!seconds || (may_be_total && parsed_.coarse_seconds)) return;
    parsed_.coarse_seconds = seconds;
    parsed_.may_be_total_time = may_be_total;
    says_total_ = before == "total";
    is_epoch_time_ = before == "epoch" || token.word.starts_with("epoch");
  }

  void read_epoch(std::size_t i) {
    const double epoch = value_of(tokens_[i]);
    if (parsed_.epoch || !tokens_[i].suffix.empty() || kOtherEpochWords.contains(word_before(i)) ||
        !(epoch >= 0 && epoch <= 1e9))
      return;
    parsed_.epoch = epoch;
    epoch_leads_ = parsed_.metrics.empty();
  }

  void read_pair(std::size_t i) {
    const Token& token = tokens_[i];
    std::string name = name_at(i);
    const bool is_result = classifier_.is_result(name);
    const std::string_view separator = token.separator;
    const bool has_sign = separator.find_first_of(":=") != std::string_view::npos;
    const bool is_verb = separator.find('s') != std::string_view::npos;  // "is" or "was"
    // "loss 0.41" counts, but not "loss 3", "cuda:0", "train.py:12" or "v: 2.1.4".
    const bool is_plain = trim(separator).empty() || is_verb;
    const bool looks_measured =
        token.number.find_first_of(".nN") != std::string::npos || (is_verb && token.suffix == "%");
    if (!has_sign && !(is_result && is_plain && looks_measured)) return;
    if (!is_result && (is_verb || (is_batch_ && kPhases.contains(token.word)))) return;
    if (!is_result && (separator.ends_with(':') || !token.divisor.empty() || name == "v_num")) return;
    const bool is_other_figure = classifier_.other_figure(name) != nullptr;
    const bool is_named = is_other_figure || name == classifier_.ranked_metric();
    const PrintedUnit unit =
        is_named ? read_printed_unit(token.number, token.from_number.substr(token.number.size()))
                 : PrintedUnit();
    const bool has_known_suffix =
        token.suffix.empty() || token.suffix == "%" || (is_other_figure && !unit.name.empty());
    if (!has_known_suffix) return;
    if (unit.is_compound) return in_two_units_.push_back(name);
    if (is_named) {
      const std::string label =
          is_other_figure ? std::string(trim(std::string(word_before(i)) + " " + token.word)) : "";
      parsed_.named_figures.push_back({name, unit.name, label});
    }
    // Elsewhere, "acc: 0.9 (0.02)" may give a spread in the brackets.
    const bool has_running_mean = !has_sign || is_batch_ || parsed_.has_step;
    const double value = parse_real(has_running_mean ? token.average : "").value_or(value_of(token));
    disambiguate(name, i);
    if (std::ranges::find(parsed_.metrics, name, &Metric::name) != parsed_.metrics.end()) return;
    parsed_.metrics.push_back({name, value / parse_real(token.divisor).value_or(1)});
    metric_tokens_.push_back(i);
    // A sweep may name the summary as it is printed, without its phase.
    if (!summed_phase_.empty() && name != classifier_.objective() &&
        normalize_name(token.word) == classifier_.normalized_objective()) {
      parsed_.metrics.push_back({classifier_.objective(), parsed_.metrics.back().value});
      metric_tokens_.push_back(i);
    }
  }

  // If a name comes twice, prefix each with the word before it: "D loss: 0.5 G loss: 2.0" has d_loss and
  // g_loss.
  void disambiguate(std::string& name, std::size_t i) {
    const auto earlier = std::ranges::find(parsed_.metrics, name, &Metric::name);
    if (earlier == parsed_.metrics.end()) return;
    const auto own_name = [&](std::size_t at) {
      const std::string before(word_before(at));
      return before.empty() || kPhases.contains(before) ? name : before + "_" + name;
    };
    earlier->name = own_name(metric_tokens_[static_cast<std::size_t>(earlier - parsed_.metrics.begin())]);
    name = word_before(i).empty() ? tokens_[i].word : own_name(i);
  }

  // Returns the word that names token i's number. It may come well before the number, as in "Accuracy on the
  // test images: 54" or "LOSS train 0.1 valid 0.2".
  const std::string& word_for(std::size_t i) const {
    const Token& token = tokens_[i];
    const bool ends_sentence =
        i + 1 == tokens_.size() && i > 3 && token.separator.starts_with(':') && parsed_.metrics.empty();
    const bool needs_subject = kPhases.contains(token.word) || (ends_sentence && token.word.ends_with('s')) ||
                               (ends_sentence && token.word == "set");
    return !subject_.empty() && needs_subject && !classifier_.is_result(token.word) ? subject_ : token.word;
  }

  // The name in the sweep file, if token i ends that of another objective or of a constrained figure. A word
  // such as "loss" is left to `name_at`, since its phase is part of its name.
  const std::string* other_figure_at(std::size_t i) const {
    const std::string& word = tokens_[i].word;
    const std::string* found = classifier_.other_figure(word);
    if (found != nullptr && classifier_.is_usual_result(word)) found = nullptr;
    std::string words = word;
    for (std::size_t j = i; classifier_.has_other_figures() && !word_before(j).empty() && i - j < 6; --j) {
      words.insert(0, std::string(word_before(j)) + "_");
      if (normalize_name(words) == classifier_.normalized_objective()) return nullptr;
      if (const std::string* longer = classifier_.other_figure(words)) {
        found = longer;
      } else if (kQualifierWords.contains(word_before(j))) {
        return nullptr;
      }
    }
    return found;
  }

  // Returns the full metric name: "Val Loss" is val_loss, and so is "Validation set: Average loss".
  std::string name_at(std::size_t i) const {
    if (const std::string* named = other_figure_at(i)) return *named;
    const std::string& word = word_for(i);
    std::string spelled_out = normalize_name(word);
    std::string name = word;
    if (word == "error" && i > 1 && !parsed_.epoch && classifier_.objective() != word &&
        word_before(i - 1) == "mean" && (word_before(i) == "squared" || word_before(i) == "absolute"))
      name = std::string(phase_) + (phase_.empty() ? "" : "_") +
             (word_before(i - 2) == "root" ? "root_mean_" : "mean_") + std::string(word_before(i)) + "_error";
    const std::string_view first_part = split(spelled_out, '_').front();
    const bool has_own_phase = kPhases.contains(first_part.substr(0, first_part.find('/')));
    if (!phase_.empty() && !has_own_phase &&
        (classifier_.is_result(word) ||
         std::string(phase_) + "_" + spelled_out == classifier_.normalized_objective()))
      name = std::string(phase_) + "_" + word;
    // The sweep file may name the objective as it is printed, in several words.
    bool is_objective = false;
    for (std::size_t j = i; !word_before(j).empty() && i - j < 6; --j) {
      const std::string before(word_before(j));
      spelled_out.insert(0, normalize_name(before) + "_");
      is_objective |= spelled_out == classifier_.normalized_objective();
      if (kQualifierWords.contains(before) && spelled_out != classifier_.normalized_objective()) {
        name.insert(0, before + "_");
        is_objective = false;
        break;
      }
    }
    if (is_objective) return classifier_.objective();
    if (const std::string* named = classifier_.other_figure(name)) return *named;
    return normalize_name(name) == classifier_.normalized_objective() ? classifier_.objective() : name;
  }

  // A script that echoes its settings also prints pairs of names and numbers. Those are not metrics.
  void drop_echoed_settings() {
    std::vector<Metric>& metrics = parsed_.metrics;
    const auto is_result = [&](const Metric& metric) { return classifier_.is_result(metric.name); };
    if (!parsed_.epoch) {
      std::erase_if(metrics, [&](const Metric& metric) { return !is_result(metric); });
      if (!is_epoch_time_) parsed_.coarse_seconds.reset();
      // If training counts only steps, treat each validation as an epoch.
      if (std::ranges::any_of(
              metrics, [](const Metric& metric) { return normalize_name(metric.name).starts_with("val"); }))
        parsed_.has_step = false;
    } else if (std::ranges::none_of(metrics, is_result)) {
      const bool echoes = std::ranges::any_of(
          metrics, [&](const Metric& metric) { return classifier_.is_parameter(metric.name); });
      if (echoes || !epoch_leads_ || (says_done_ && metrics.empty())) parsed_ = {};
    }
  }

  std::vector<Token> tokens_;
  const MetricNameClassifier& classifier_;
  ParsedLine parsed_;
  std::vector<std::size_t> metric_tokens_;  // for each metric, the index of its token
  std::vector<std::string> in_two_units_;
  std::string_view phase_;
  std::string subject_;  // a result word with no number of its own, such as "Accuracy" in a sentence
  std::string_view summed_phase_;
  bool is_batch_ = false;
  bool counts_batches_ = false;
  bool is_step_zero_ = false;
  bool is_epoch_time_ = false;  // the time's name has "epoch" in it
  bool says_total_ = false;
  bool says_done_ = false;
  bool epoch_leads_ = false;  // the epoch came before every metric
};

}  // namespace

ProseLine read_prose_line(std::string_view line, const MetricNameClassifier& classifier,
                          std::string_view open_phase) {
  // "Epoch(val) [3]" is "val Epoch [3]". The names of its training lines get no prefix.
  static const RE2 kPhaseInBrackets(R"(Epoch\((?:train|(val|test))\))");
  std::string text(line);
  if (line.find("Epoch(") != std::string_view::npos) RE2::Replace(&text, kPhaseInBrackets, "\\1 Epoch");
  return ProseParser(text, classifier, open_phase).read();
}

}  // namespace sweep
