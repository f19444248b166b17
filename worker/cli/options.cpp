#include "worker/cli/options.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/cache.h"

namespace worker {
namespace {

constexpr std::size_t kDefaultUnits = 64;
constexpr std::size_t kDefaultLayers = 2;
constexpr double kDefaultSgdRate = 0.01;
constexpr std::uint64_t kMaxUnits = 1'000'000;
constexpr std::uint64_t kMaxLayers = 1'000;
constexpr std::uint64_t kMaxCount = 1'000'000'000;
constexpr std::uint64_t kMaxThreads = 4096;
constexpr std::uint64_t kMaxSeed = std::numeric_limits<std::uint64_t>::max();

bool is_size(double size) {
  return size >= 0 && size <= kMaxCount && (size < 1 || size == std::floor(size));
}

DataSpec data_spec(const FlagValues& flags) {
  const auto source = flags.text("data");
  if (!source) {
    throw InputError(
        "say what to train on: --data=spirals, --data=fashion-mnist or --data=FILE.csv. "
        "'sweep-worker --help' lists the flags");
  }
  DataSpec spec{*source};
  spec.task = flags.choice<Task>("task", kTaskNames).value_or(spec.task);
  // A size of 1 is rejected because it could mean either all rows or one row.
  spec.train_size = flags.number(
      "train_size", [](double size) { return is_size(size) && size != 0 && size != 1; },
      "at least 2 rows, or a fraction below 1 (leave it out for all rows)");
  spec.validation_size = flags.number(
      "validation_size", [](double size) { return is_size(size) && size != 1; },
      "0, at least 2 rows, or a fraction such as 0.2");
  spec.seed = flags.whole_number("data_seed", 0, kMaxSeed).value_or(spec.seed);
  spec.features = flags.whole_number("features", 1, kMaxInputs);

  CsvSpec& csv = spec.csv;
  csv.target = flags.text("target").value_or("");
  csv.ignore = flags.list("ignore");
  csv.categorical = flags.list("categorical");
  csv.decimal = flags.choice<DecimalMark>("decimal", kDecimalMarkNames).value_or(csv.decimal);
  csv.encoding = flags.text("encoding").value_or("");
  csv.header = flags.boolean("header").value_or(csv.header);
  csv.drop_incomplete = flags.boolean("drop_incomplete").value_or(csv.drop_incomplete);
  return spec;
}

// Reads --units1, --units2, ... A layer of 0 or None is left out, so that a grid can vary the depth.
std::optional<std::vector<std::size_t>> numbered_units(const FlagValues& flags) {
  std::map<std::size_t, std::optional<std::size_t>> by_layer;
  for (const std::string& name : flags.names()) {
    if (const auto layer = layer_of_flag(name)) by_layer[*layer] = flags.whole_number(name, 0, kMaxUnits);
  }
  std::vector<std::size_t> units;
  bool any_given = false;
  std::size_t expected = 1;
  for (const auto& [layer, count] : by_layer) {
    if (layer != expected++) {
      throw InputError("--units{} is given without --units{}. Number the layers from 1", layer, expected - 1);
    }
    any_given = any_given || count;
    if (count > 0U) units.push_back(*count);
  }
  if (!any_given) return std::nullopt;
  return units;
}

std::vector<std::size_t> hidden_units(const FlagValues& flags) {
  const auto layers = flags.whole_number("layers", 0, kMaxLayers);
  const auto given = flags.text("units");
  auto units = numbered_units(flags);
  if (units && given) throw InputError("--units and --units1 contradict each other. Use one form");
  if (!units && (!given || given->find_first_of("[(,") == std::string::npos)) {
    units.emplace(layers.value_or(kDefaultLayers),
                  flags.whole_number("units", 1, kMaxUnits).value_or(kDefaultUnits));
  } else if (!units) {
    units.emplace();
    for (const std::string& item : flags.list("units")) {
      const std::uint64_t count = parse_whole_number(item).value_or(0);
      if (count < 1 || count > kMaxUnits) {
        flags.throw_invalid("units",
                            fmt::format("a list such as [64, 32], of whole numbers from 1 to {}", kMaxUnits));
      }
      units->push_back(count);
    }
  }
  if (units->size() > kMaxLayers)
    throw InputError("the network is over the limit of {} hidden layers", kMaxLayers);
  if (layers && *layers != units->size()) {
    throw InputError("--layers is {}, but units are given for {}. Leave out --layers", *layers,
                     units->size());
  }
  return *units;
}

NetworkSpec network_spec(const FlagValues& flags) {
  NetworkSpec spec{hidden_units(flags)};
  spec.activation = flags.choice<Activation>("activation", kActivationNames).value_or(spec.activation);
  const auto is_rate = [](double rate) { return rate >= 0 && rate < 1; };
  spec.dropout = flags.number("dropout", is_rate, "at least 0 and below 1").value_or(spec.dropout);
  return spec;
}

OptimizerSpec optimizer_spec(const FlagValues& flags) {
  OptimizerSpec spec;
  spec.kind = flags.choice<OptimizerKind>("optimizer", kOptimizerNames).value_or(spec.kind);
  if (spec.kind == OptimizerKind::kSgd) spec.learning_rate = kDefaultSgdRate;
  const auto is_rate = [](double rate) { return rate >= 0 && rate <= 1e30; };
  spec.learning_rate = flags.number("learning_rate", is_rate, "from 0 to 1e30").value_or(spec.learning_rate);
  const auto is_momentum = [](double momentum) { return momentum >= 0 && momentum <= 1; };
  spec.momentum = flags.number("momentum", is_momentum, "from 0 to 1").value_or(spec.momentum);
  return spec;
}

std::uint64_t trial_seed(const FlagValues& flags) {
  if (const auto seed = flags.whole_number("seed", 0, kMaxSeed)) return *seed;
  const std::string given = nonempty_variable("SWEEP_SEED").value_or("0");
  if (const auto seed = parse_whole_number(given)) return *seed;
  throw InputError("SWEEP_SEED must be a whole number from 0, not {}", in_quotes(given));
}

// The default is one thread, because trials started by hand or by other tools often run in parallel.
int thread_count() {
  const std::string given = nonempty_variable("OMP_NUM_THREADS").value_or("1");
  return static_cast<int>(
      std::min(parse_whole_number(given.substr(0, given.find(','))).value_or(1), kMaxThreads));
}

}  // namespace

Options make_options(const FlagValues& flags) {
  Options options{data_spec(flags), {network_spec(flags), optimizer_spec(flags)}};
  TrainingSpec& training = options.training;
  training.batch_size = flags.whole_number("batch_size", 1, kMaxCount).value_or(training.batch_size);
  training.epochs = flags.whole_number("epochs", 1, kMaxCount).value_or(training.epochs);
  training.seed = trial_seed(flags);
  options.save_weights = flags.boolean("save_weights").value_or(options.save_weights);
  options.checkpoint_every = flags.whole_number("checkpoint_every", 0, kMaxCount);
  options.trial_folder = nonempty_variable("SWEEP_TRIAL_DIR");
  options.cache_folder = default_cache_folder();
  options.threads = thread_count();
  return options;
}

}  // namespace worker
