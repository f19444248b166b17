#include "orchestrator/config/slurm_reader.h"

#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/shell_words.h"

namespace sweep {
namespace {

// Parses sbatch's time formats: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
std::optional<Seconds> parse_slurm_time(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '-');
  const std::vector<std::string_view> parts = split(halves.back(), ':');
  const auto days = halves.size() == 2 ? parse_integer(halves[0]) : 0;
  if (halves.size() > 2 || parts.size() > 3 || !days) return std::nullopt;
  Seconds seconds = static_cast<double>(*days) * 86400;
  for (Seconds unit = halves.size() == 2 || parts.size() == 3 ? 3600 : 60;
       const std::string_view part : parts) {
    const auto count = parse_integer(part);
    if (!count) return std::nullopt;
    seconds += static_cast<double>(*count) * unit;
    unit /= 60;
  }
  return seconds;
}

Seconds read_job_time(const Node& node, const Diagnostics& diagnostics) {
  constexpr Seconds kYear = 365 * 86400;
  const std::string text = read_text(node, diagnostics);
  auto time = parse_slurm_time(text);
  if (!time && !parse_real(text)) time = parse_duration(text);
  if (!time || *time <= 0 || *time > kYear)
    fail_expecting(node, "a time of up to a year, such as 4h, or as sbatch takes it: 240, 4:00:00, 1-12",
                   diagnostics);
  return *time;
}

// Whether this sbatch option would break the tracking of jobs. We submit one job for each attempt, find it by
// its name and read its output. A --signal would reach our agent and not the trial. sbatch accepts any
// abbreviation of an option, so prefixes match too.
bool is_reserved_option(const std::string& word) {
  const std::string_view given = split(word, '=').front();
  for (const std::string_view name : {"--signal", "--job-name", "--output", "--error", "--array", "--wrap",
                                      "--wait", "--clusters", "--test-only", "--quiet"}) {
    if (given.size() > 2 && name.starts_with(given)) return true;
  }
  return word.size() >= 2 && word[0] == '-' &&
         std::string_view("JoeaWMQ").find(word[1]) != std::string_view::npos;
}

std::vector<std::string> read_sbatch_options(const Node& node, const Diagnostics& diagnostics) {
  std::vector<std::string> options;
  for (const Node& item : node.kind == Node::Kind::kList ? node.children : std::vector{node}) {
    const auto words = item.kind == Node::Kind::kScalar ? split_shell_words(item.text) : std::nullopt;
    if (!words || words->empty() || (options.empty() && !words->front().starts_with('-')))
      diagnostics.fail(item.where, "'options' takes sbatch's options, as in [--qos=long, --constraint=a100]");
    for (const std::string& word : *words) {
      if (is_reserved_option(word))
        diagnostics.fail(item.where, fmt::format("with {}, sweep could not track its jobs; leave it out",
                                                 in_quotes(word)));
      options.push_back(word);
    }
  }
  return options;
}

Seconds read_wait(const Node& node, const Diagnostics& diagnostics) {
  const Seconds wait = read_duration(node, diagnostics);
  if (wait < 1 || wait > 3600) fail_expecting(node, "from 1s to 1h", diagnostics);
  return wait;
}

}  // namespace

void read_slurm(const Node& root, SweepSpec& spec, Diagnostics& diagnostics) {
  if (spec.gpus > 0 && spec.gpus < 1) {
    diagnostics.fail(
        root.find_non_null("gpus")->where,
        "Slurm allocates whole GPUs. If the cluster can share them, leave 'gpus' out and pass its own "
        "option, as in 'slurm: {options: [--gres=shard:1]}'");
  }
  SlurmSettings& settings = spec.slurm.emplace();
  const Node* slurm = root.find_non_null("slurm");
  if (slurm == nullptr) return;
  if (slurm->kind != Node::Kind::kMap)
    fail_expecting(*slurm, "a map, such as {partition: gpu, time: 4h}", diagnostics);
  for (const Node& entry : slurm->children) {
    // This is an error and not a warning: ignoring `qos` or `gres` could run a week of jobs with wrong
    // settings.
    if (!slurm_keys().is_known(entry.key) && did_you_mean(entry.key, slurm_keys().all()).empty()) {
      diagnostics.fail(entry.key_where,
                       fmt::format("unknown key {}; 'threads', 'memory' and 'gpus' are top-level keys, and "
                                   "sbatch's other options go under 'options', as in [--qos=long]",
                                   in_quotes(entry.key)));
    }
  }
  check_keys(*slurm, slurm_keys(), diagnostics);
  if (const Node* node = slurm->find_non_null("partition"))
    settings.partition = read_text(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("account")) settings.account = read_text(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("time")) settings.time = read_job_time(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("options"))
    settings.options = read_sbatch_options(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("poll")) settings.poll = read_wait(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("file_wait"))
    settings.file_wait = read_wait(*node, diagnostics);
  if (const Node* node = slurm->find_non_null("mode")) {
    const std::string mode = read_choice(*node, {"auto", "jobs", "steps"}, diagnostics);
    if (mode != "auto")
      settings.mode = mode == "jobs" ? SlurmSettings::Mode::kJobs : SlurmSettings::Mode::kSteps;
  }
}

}  // namespace sweep
