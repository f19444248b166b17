#include "worker/cli/flags.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

#include "worker/base/error.h"
#include "worker/base/text.h"

namespace worker {
namespace {

struct Flag {
  const char* group;
  const char* name;
  std::string_view type;
  const char* help;
};

constexpr std::string_view kSwitch = "[True|False]";

constexpr std::array kFlags{
    Flag{"Data", "data", "SOURCE", "fashion-mnist, spirals, blobs, friedman, a CSV file or an IDX folder"},
    Flag{"Data", "task", "NAME", "auto (default), classification or regression"},
    Flag{"Data", "train_size", "SIZE", "Rows to train on, or a fraction such as 0.5 (default: the rest)"},
    Flag{"Data", "validation_size", "SIZE", "Rows to validate on, or a fraction (default: 0.2)"},
    Flag{"Data", "data_seed", "N", "Seed of the split and of generated data (default: 0)"},
    Flag{"Data", "features", "N", "Number of inputs of a generated data set"},
    Flag{"CSV files", "target", "COLUMN", "The column to predict"},
    Flag{"CSV files", "ignore", "COLUMNS", "Columns to leave out"},
    Flag{"CSV files", "categorical", "COLUMNS", "Columns whose values are categories, exactly as written"},
    Flag{"CSV files", "drop_incomplete", kSwitch, "Skip rows with missing values"},
    Flag{"CSV files", "header", kSwitch, "False if there is no header; columns are then 1, 2, ..."},
    Flag{"CSV files", "decimal", "MARK", "auto (default), point or comma"},
    Flag{"CSV files", "encoding", "NAME", "Such as GBK or Windows-1251 (default: detected)"},
    Flag{"Network", "units", "N|LIST", "Units of every hidden layer (default: 64), or of each: [64, 32]"},
    Flag{"Network", "layers", "N", "Hidden layers (default: 2)"},
    Flag{"Network", "units1", "N", "Units of the first hidden layer; likewise --units2, --units3, ..."},
    Flag{"Network", "dropout", "RATE", "After each hidden layer (default: 0)"},
    Flag{"Network", "activation", "NAME",
         "relu (default), leaky_relu, elu, selu, gelu, silu, tanh, sigmoid, linear"},
    Flag{"Training", "optimizer", "NAME", "adam (default) or sgd"},
    Flag{"Training", "learning_rate", "RATE", "Default: 0.001 for adam, 0.01 for sgd"},
    Flag{"Training", "momentum", "RATE", "For sgd (default: 0)"},
    Flag{"Training", "batch_size", "N", "Default: 32"},
    Flag{"Training", "epochs", "N", "Default: 10"},
    Flag{"Training", "seed", "N", "Seed of weights, shuffling and dropout (default: $SWEEP_SEED, else 0)"},
    Flag{"Files", "save_weights", kSwitch,
         "Write weights.npz into $SWEEP_TRIAL_DIR, else the current folder"},
    Flag{"Files", "checkpoint_every", "N", "Epochs between checkpoints; 0 for none (default: automatic)"},
};

constexpr const char* kFooter =
    R"(Values may be written as in Python: True, 1e-3, [64, 32]. None selects the default.

Examples:
  sweep-worker --data=fashion-mnist --units=128 --layers=3 --dropout=0.2
  sweep-worker --data=houses.csv --target=price --units='[64, 32]' --save_weights)";

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = app.add_option(fmt::format("--{}", flag.name))->description(flag.help);
  option->group(flag.group)->option_text(std::string(flag.type));
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

bool is_switch(const std::string& name) {
  return std::ranges::any_of(kFlags,
                             [&](const Flag& flag) { return flag.name == name && flag.type == kSwitch; });
}

// Rewrites each flag as "--name=value", with underscores in the name. Otherwise, if the user forgot a value,
// CLI11 would use the next flag as that value.
std::vector<std::string> join_values(const std::vector<std::string>& arguments) {
  std::vector<std::string> joined;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (!argument.starts_with("--") || argument == "--help" || argument == "--version") {
      joined.push_back(argument);
      continue;
    }
    const std::size_t equals = argument.find('=');
    std::string name = argument.substr(2, equals - 2);
    std::ranges::replace(name, '-', '_');
    std::string value = is_switch(name) ? "True" : "";
    if (equals != std::string::npos) {
      value = argument.substr(equals + 1);
    } else if (i + 1 < arguments.size() && !arguments[i + 1].starts_with("--")) {
      value = arguments[++i];
    }
    joined.push_back(fmt::format("--{}={}", name, value));
  }
  return joined;
}

[[noreturn]] void throw_unknown_flag(const std::string& argument) {
  const std::size_t start = std::min(argument.find_first_not_of('-'), argument.size());
  const std::string name = argument.substr(start, argument.find('=') - start);
  std::vector<std::string> names{"help", "version", "units2", "units3"};
  for (const Flag& flag : kFlags) names.emplace_back(flag.name);
  const auto guess = name == "lr" ? "learning_rate" : closest_match(name, names);
  if (start == 0 && guess != name) {
    throw InputError("unexpected argument {}. Write flags as --name=value, and quote values with spaces",
                     in_quotes(argument));
  }
  throw InputError(
      "unknown flag {}. {}", in_quotes(argument.substr(0, argument.find('='))),
      guess ? fmt::format("Did you mean --{}?", *guess) : "'sweep-worker --help' lists the flags");
}

void declare_flags(CLI::App& app, const std::vector<std::string>& arguments) {
  app.allow_extras()->set_version_flag("--version", "sweep-worker " WORKER_VERSION);
  app.get_formatter()->column_width(34);
  for (const Flag& flag : kFlags) add_flag(app, flag);
  for (const std::string& argument : arguments) {
    if (!argument.starts_with("--") || argument.find('=') == std::string::npos) continue;
    const std::string name = argument.substr(2, argument.find('=') - 2);
    const bool known = app.get_option_no_throw("--" + name) != nullptr;
    if (!known && !layer_of_flag(name)) throw_unknown_flag(argument);
    if (!known) add_flag(app, {"", name.c_str(), "N", ""});
    if (argument.size() == name.size() + 3) throw InputError("--{0} needs a value: --{0}=VALUE", name);
  }
}

}  // namespace

std::optional<FlagValues> parse_flags(const std::vector<std::string>& arguments) {
  std::vector<std::string> joined = join_values(arguments);
  CLI::App app("Trains a network of Dense and Dropout layers, and prints a line for each epoch.",
               "sweep-worker");
  declare_flags(app, joined);
  try {
    std::ranges::reverse(joined);
    app.parse(joined);
  } catch (const CLI::CallForHelp&) {
    // The footer is printed separately because newer versions of CLI11 would rewrap its lines.
    fmt::print("{}{}\n", app.help(), kFooter);
    return std::nullopt;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  if (app.remaining_size() > 0) throw_unknown_flag(app.remaining().front());

  FlagValues values;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& value : option->results()) values.set(option->get_single_name(), value);
  }
  return values;
}

}  // namespace worker
