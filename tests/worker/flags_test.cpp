#include "worker/cli/flags.h"

#include <gtest/gtest.h>

#include "worker/cli/options.h"
#include "worker/support.h"

namespace worker::test {
namespace {

using Units = std::vector<std::size_t>;

Options parse(const Words& flags) {
  return make_options(parse_flags(Words{"--data=spirals"} + flags).value());
}

Units units(const Words& flags) {
  return parse(flags).training.network.units;
}

TEST(Flags, HaveTheDocumentedDefaults) {
  const Options options = parse({});
  EXPECT_EQ(options.training.network.units, (Units{64, 64}));
  EXPECT_EQ(options.training.network.activation, Activation::kRelu);
  EXPECT_EQ(options.training.network.dropout, 0);
  EXPECT_EQ(options.training.optimizer.kind, OptimizerKind::kAdam);
  EXPECT_EQ(options.training.optimizer.learning_rate, 0.001);
  EXPECT_EQ(options.training.batch_size, 32U);
  EXPECT_EQ(options.training.epochs, 10U);
  EXPECT_EQ(options.data.seed, 0U);
  EXPECT_FALSE(options.save_weights);
  EXPECT_EQ(parse({"--optimizer=SGD"}).training.optimizer.learning_rate, 0.01);
}

TEST(Flags, AcceptPythonLiterals) {
  const Options options =
      parse({"--learning-rate", "1e-2", "--epochs=3.0", "--dropout=0.0", "--momentum=None", "--save_weights",
             "--header", "False", "--seed=18446744073709551615", "--ignore=['a, b', \"it's\", 3]",
             "--categorical=x, y z"});
  EXPECT_EQ(options.training.optimizer.learning_rate, 0.01);
  EXPECT_EQ(options.training.epochs, 3U);
  EXPECT_EQ(options.training.seed, UINT64_MAX);
  EXPECT_TRUE(options.save_weights);
  EXPECT_FALSE(options.data.csv.header);
  EXPECT_EQ(options.data.csv.ignore, (Words{"a, b", "it's", "3"}));
  EXPECT_EQ(options.data.csv.categorical, (Words{"x", "y z"}));
  EXPECT_FALSE(parse({"--save_weights=False"}).save_weights);
}

TEST(Flags, GiveLayersInThreeForms) {
  EXPECT_EQ(units({"--units=8", "--layers=3"}), (Units{8, 8, 8}));
  EXPECT_EQ(units({"--layers=0"}), Units{});
  EXPECT_EQ(units({"--units=[64, 32]", "--layers=2"}), (Units{64, 32}));
  EXPECT_EQ(units({"--units", "(16,)"}), Units{16});
  EXPECT_EQ(units({"--units=[]"}), Units{});
  EXPECT_EQ(units({"--units2=5", "--units1", "9"}), (Units{9, 5}));
  EXPECT_EQ(units({"--units1=9", "--units2=0", "--units3=4", "--units4=None"}), (Units{9, 4}));
}

TEST(Flags, ErrorsSuggestAFix) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--dropuot=0.1"}, "unknown flag '--dropuot'. Did you mean --dropout?"},
      {{"--lr", "0.1"}, "Did you mean --learning_rate?"},
      {{"--batch=8"}, "Did you mean --batch_size?"},
      {{"-epochs=3"}, "Did you mean --epochs?"},
      {{"epochs=3"}, "Did you mean --epochs?"},
      {{"--units0=3"}, "unknown flag '--units0'"},
      {{"--zzzzzz"}, "--help"},
      {{"--"}, "unknown flag '--'"},
      {{"--units=[64,", "32]"}, "unexpected argument '32]'"},
      {{"--epochs", "--units=3"}, "--epochs needs a value"},
      {{"--epochs="}, "--epochs needs a value"},
      {{"--epochs=2", "--epochs=3"}, "given twice"},
      {{"--epochs=0"}, "--epochs must be a whole number from 1"},
      {{"--epochs=2.5"}, "not '2.5'"},
      {{"--seed", "-1"}, "--seed must be a whole number from 0"},
      {{"--dropout=1"}, "below 1"},
      {{"--dropout=0,5"}, "not '0,5'"},
      {{"--learning_rate=nan"}, "--learning_rate must be"},
      {{"--train_size=1.0"}, "leave it out for all rows"},
      {{"--validation_size=2.5"}, "a fraction such as 0.2"},
      {{"--save_weights=maybe"}, "True or False"},
      {{"--activation=rleu"}, "Did you mean relu?"},
      {{"--optimizer=rmsprop"}, "one of 'adam', 'sgd'"},
      {{"--validation_size=1.0"}, "at least 2 rows"},
      {{"--units=[64, x]"}, "a list such as [64, 32]"},
      {{"--units=8", "--units1=8"}, "contradict"},
      {{"--units1=8", "--units3=8"}, "without --units2"},
      {{"--units=[8, 8]", "--layers=3"}, "Leave out --layers"},
  };
  for (const auto& mistake : cases)
    EXPECT_TRUE(contains(error_message([&] { parse(mistake.first); }), mistake.second));
}

}  // namespace
}  // namespace worker::test
