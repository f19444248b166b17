#include "orchestrator/ingest/prose_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using Words = std::set<std::string_view>;

const Words kEpochWords = {"epoch", "ep"};
const Words kStepWords = {"step", "steps", "global_step", "batch", "iter", "iteration", "it"};
const Words kTimeWords = {"time", "seconds", "elapsed", "took", "duration", "epoch_time"};
const Words kPointsToOtherEpoch = {"at",   "best", "from",  "last",  "max",
                                   "next", "num",  "start", "until", "warmup"};
const Words kLooksBack = {"loaded", "loading", "restored", "restoring", "resumed", "resuming"};
const Words kEndsEpoch = {"complete", "completed", "done", "ended", "finished"};
const Words kOtherValue = {"best", "highest", "lowest", "max", "min", "prev", "previous"};
const std::map<std::string_view, std::string_view> kPhases = {
    {"train", "train"}, {"training", "train"}, {"val", "val"},   {"valid", "val"},    {"validation", "val"},
    {"dev", "dev"},     {"eval", "eval"},      {"test", "test"}, {"testing", "test"},
};

// A word, and the number after it if there is one.
struct Token {
  std::string word;
  std::string separator;
  std::string number;
  std::string divisor;  // of "9880/10000"
  std::string suffix;   // what is stuck to the number: a unit, or the rest of a date or a version
  std::string average;  // of "1.5 (2.0)", a batch's figure and the running mean
};

std::vector<Token> tokens_of(std::string_view line) {
  static const RE2 kToken(
      R"(([\pL\d_][\pL\d_./@-]*))"
      R"((?:(['"]? *[:=][ \t]*\[? *| *[\[#(] *| +)(?:tensor\(|np\.float\d+\()?)"
      R"(([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf)\b))(?:/ *(\d+))?((?:[\pL%]|[-.:,]\d| *-+>)[\w%]*)?)"
      R"((?: \( *([-+.\de]+)\))?)?)");
  std::vector<Token> tokens;
  re2::StringPiece unread(line.data(), line.size());
  for (Token t; RE2::FindAndConsume(&unread, kToken, &t.word, &t.separator, &t.number, &t.divisor, &t.suffix,
                                    &t.average);) {
    t.word = lowercase(t.word.substr(0, t.word.find_last_not_of('.') + 1));
    tokens.push_back(t);
  }
  return tokens;
}

class ProseParser {
 public:
  ProseParser(std::string_view line, const Vocabulary& vocabulary)
      : tokens_(tokens_of(line)), vocabulary_(vocabulary) {
    // "[3,  2000]" and "[3/25][50/1583]" are the epoch and the batch.
    static const RE2 kCounters(R"(^ *\[ *(\d{1,6})(?:, +\d+|/\d+\] ?\[ *\d+/\d+)\])");
    if (double epoch = 0; RE2::PartialMatch({line.data(), line.size()}, kCounters, &epoch))
      reading_.epoch = epoch;
  }

  ParsedLine read() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      if (const auto phase = kPhases.find(token.word); phase != kPhases.end()) phase_ = phase->second;
      if (kLooksBack.contains(token.word) || (kEpochWords.contains(token.word) && word_before(i) == "best"))
        return {};
      says_done_ |= kEndsEpoch.contains(token.word);
      if (token.number.empty() && reading_.metrics.empty() && subject_.empty() &&
          vocabulary_.is_result(token.word))
        subject_ = token.word;
      if (token.number.empty() || (token.word[0] >= '0' && token.word[0] <= '9')) continue;
      if (kEpochWords.contains(token.word)) {
        read_epoch(i);
      } else if (kStepWords.contains(token.word)) {
        reading_.has_step = true;
      } else if (kTimeWords.contains(token.word) && token.word != vocabulary_.plain_objective()) {
        if (token.average.empty() && (token.suffix.empty() || token.suffix == "s"))
          reading_.coarse_seconds = std::abs(value_of(token));
      } else {
        read_pair(i);
      }
    }
    keep_what_is_believable();
    return std::move(reading_);
  }

 private:
  static double value_of(const Token& token) { return parse_real(token.number).value_or(0); }
  std::string_view word_before(std::size_t i) const {
    return i > 0 && tokens_[i - 1].number.empty() ? std::string_view(tokens_[i - 1].word) : "";
  }

  void read_epoch(std::size_t i) {
    const double epoch = value_of(tokens_[i]);
    if (reading_.epoch || !tokens_[i].suffix.empty() || kPointsToOtherEpoch.contains(word_before(i)) ||
        !(epoch >= 0 && epoch <= 1e9))
      return;
    reading_.epoch = epoch;
    epoch_leads_ = reading_.metrics.empty();
  }

  void read_pair(std::size_t i) {
    const Token& token = tokens_[i];
    std::string name = name_at(i);
    const bool is_result = vocabulary_.is_result(name);
    const std::string_view separator = token.separator;
    const bool has_sign = separator.find_first_of(":=") != std::string_view::npos;
    // "loss 0.41" counts, but not "loss 3", "cuda:0", "train.py:12" or "v: 2.1.4".
    if (!has_sign &&
        !(is_result && trim(separator).empty() && token.number.find_first_of(".nN") != std::string::npos))
      return;
    if (!is_result && (separator.ends_with(':') || !token.divisor.empty() || name == "v_num")) return;
    if (!token.suffix.empty() && token.suffix != "%") return;
    const double value = parse_real(has_sign ? "" : token.average).value_or(value_of(token));
    tell_apart(name, i);
    if (std::ranges::find(reading_.metrics, name, &Metric::name) != reading_.metrics.end()) return;
    reading_.metrics.push_back({name, value / parse_real(token.divisor).value_or(1)});
    places_.push_back(i);
  }

  // "D loss: 0.5 G loss: 2.0" has two names, though "loss" alone would do for one.
  void tell_apart(std::string& name, std::size_t i) {
    const auto earlier = std::ranges::find(reading_.metrics, name, &Metric::name);
    if (earlier == reading_.metrics.end()) return;
    const auto own_name = [&](std::size_t at) {
      const std::string before(word_before(at));
      return before.empty() || kPhases.contains(before) ? name : before + "_" + name;
    };
    earlier->name = own_name(places_[static_cast<std::size_t>(earlier - reading_.metrics.begin())]);
    name = word_before(i).empty() ? tokens_[i].word : own_name(i);
  }

  // The result may be named well before its number: "Accuracy on the test images: 54", "LOSS train 0.1 valid
  // 0.2".
  const std::string& word_for(std::size_t i) const {
    const Token& token = tokens_[i];
    const bool ends_sentence =
        i + 1 == tokens_.size() && i > 3 && token.separator.starts_with(':') && reading_.metrics.empty();
    const bool needs_subject = kPhases.contains(token.word) || (ends_sentence && token.word.ends_with('s')) ||
                               (ends_sentence && token.word == "set");
    return !subject_.empty() && needs_subject && !vocabulary_.is_result(token.word) ? subject_ : token.word;
  }

  // "Val Loss" is val_loss, and so is the "Average loss" in "Validation set: Average loss".
  std::string name_at(std::size_t i) const {
    const std::string& word = word_for(i);
    std::string spelled_out = plain_name(word);
    std::string name = word;
    const std::string_view first_part = split(spelled_out, '_').front();
    const bool has_own_phase = kPhases.contains(first_part.substr(0, first_part.find('/')));
    if (!phase_.empty() && !has_own_phase && vocabulary_.is_result(word))
      name = std::string(phase_) + "_" + word;
    // The sweep's metric may be written as it is printed, in several words.
    bool is_objective = false;
    for (std::size_t j = i; !word_before(j).empty() && i - j < 6; --j) {
      const std::string before(word_before(j));
      spelled_out.insert(0, plain_name(before) + "_");
      is_objective |= spelled_out == vocabulary_.plain_objective();
      if (kOtherValue.contains(before) && spelled_out != vocabulary_.plain_objective()) {
        name.insert(0, before + "_");
        is_objective = false;
        break;
      }
    }
    if (is_objective) return vocabulary_.objective();
    return plain_name(name) == vocabulary_.plain_objective() ? vocabulary_.objective() : name;
  }

  // A script that echoes its settings prints pairs too.
  void keep_what_is_believable() {
    std::vector<Metric>& metrics = reading_.metrics;
    const auto is_result = [&](const Metric& metric) { return vocabulary_.is_result(metric.name); };
    if (!reading_.epoch) {
      std::erase_if(metrics, [&](const Metric& metric) { return !is_result(metric); });
      reading_.coarse_seconds.reset();
      // Where training counts only steps, each validation is as good as an epoch.
      if (std::ranges::any_of(
              metrics, [](const Metric& metric) { return plain_name(metric.name).starts_with("val"); }))
        reading_.has_step = false;
    } else if (std::ranges::none_of(metrics, is_result)) {
      const bool echoes = std::ranges::any_of(
          metrics, [&](const Metric& metric) { return vocabulary_.is_parameter(metric.name); });
      if (echoes || !epoch_leads_ || (says_done_ && metrics.empty())) reading_ = {};
    }
  }

  std::vector<Token> tokens_;
  const Vocabulary& vocabulary_;
  ParsedLine reading_;
  std::vector<std::size_t> places_;  // each metric's token
  std::string_view phase_;
  std::string subject_;
  bool says_done_ = false;
  bool epoch_leads_ = false;
};

}  // namespace

ParsedLine read_prose_line(std::string_view line, const Vocabulary& vocabulary) {
  return ProseParser(line, vocabulary).read();
}

}  // namespace sweep
