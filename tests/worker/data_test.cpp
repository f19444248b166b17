#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cmath>
#include <set>

#include "worker/base/error.h"
#include "worker/data/load.h"
#include "worker/support.h"

namespace worker::test {
namespace {

using namespace std::string_literals;

Dataset load(const DataSpec& spec) {
  return load_dataset(spec, std::nullopt);
}

std::string load_error(const DataSpec& spec) {
  return error_message([&] { load(spec); });
}

struct Batch {
  Batch(const Dataset& data, const std::vector<std::uint32_t>& rows)
      : inputs(rows.size() * data.input_count()), targets(rows.size()) {
    data.gather(rows, inputs.data(), targets.data());
  }
  std::vector<float> inputs;
  std::vector<float> targets;
};

std::string idx(char type, const std::vector<std::uint32_t>& dimensions, const std::string& values) {
  std::string bytes{0, 0, type, static_cast<char>(dimensions.size())};
  for (const std::uint32_t size : dimensions) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(size >> shift);
  }
  return bytes + values;
}

std::string three_labels() {
  return idx(8, {3}, "\7\2\7");
}

TEST(Idx, ReadsTheTrainingFilesCompressedOrNot) {
  const std::string images = idx(8, {3, 2, 1}, "\0\xff\x33\x66\x99\xcc"s);
  for (const std::string& bytes :
       {images, gzip(images), gzip(images.substr(0, 9)) + gzip(images.substr(9))}) {
    const TempFolder folder;
    folder.write("train-images-idx3-ubyte", bytes);
    folder.write("train-images-idx3-ubyte.gz", gzip(images));
    folder.write("train-labels-idx1-ubyte.gz", gzip(three_labels()));
    folder.write("t10k-images-idx3-ubyte", "not read");
    const Dataset data = load({folder.path()});
    const Batch batch(data, {1, 0});
    EXPECT_EQ(batch.inputs, (std::vector<float>{0.2F, 0.4F, 0, 1}));
    EXPECT_EQ(batch.targets, (std::vector<float>{0, 1}));
    EXPECT_EQ(data.table().target.categories, (Words{"2", "7"}));
  }
}

TEST(Idx, ReadsOtherTypesAndTakesFloatLabelsForRegression) {
  const TempFolder folder;
  folder.write("images.idx", idx(11, {2, 1}, "\xff\xfe\x01\x00"s));
  folder.write("labels.idx", idx(13, {2}, "\x3f\xc0\0\0\xc0\0\0\0"s));
  const Dataset data = load({folder.path()});
  EXPECT_FALSE(data.has_classes());
  EXPECT_EQ(data.table().numbers[0], -2);
  EXPECT_EQ(data.table().numbers[1], 256);
  EXPECT_EQ(data.table().targets[0], 1.5);
  EXPECT_EQ(data.table().targets[1], -2);
}

TEST(Idx, RejectsBadFiles) {
  const std::string good = idx(8, {3, 2}, "abcdef");
  const std::string packed = gzip(good);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "not an IDX file"},
      {"<html>Not found</html>", "not an IDX file"},
      {idx(10, {3, 2}, "abcdef"), "not an IDX file"},
      {good.substr(0, 10), "ends inside its header"},
      {idx(8, {3, 0}, ""), "a dimension is 0"},
      {idx(8, {3, 65536, 65536, 65536, 65536}, ""), "values per row"},
      {gzip(idx(8, {0xffffffff, 28, 28}, "")), "the header claims"},
      {idx(8, {4, 2}, "abcdefgh"), "has 4 rows but"},
      {good.substr(0, good.size() - 1), "shorter than"},
      {good + "g", "longer than"},
      {packed.substr(0, packed.size() - 3), "damaged or truncated"},
      {idx(13, {3, 1}, "\0\0\0\0\x7f\xc0\0\0\0\0\0\0"s), "row 2 holds NaN"},
  };
  for (const auto& [images, message] : cases) {
    const TempFolder folder;
    folder.write("images", images);
    folder.write("labels", three_labels());
    EXPECT_TRUE(contains(load_error({folder.path()}), message));
  }
}

TEST(Idx, RejectsAFolderWithNoSetOrWithSeveral) {
  const TempFolder folder;
  EXPECT_TRUE(contains(load_error({folder.path()}), "no IDX file"));
  folder.write("digits-train-images", "");
  folder.write("letters-train-images", "");
  EXPECT_TRUE(contains(load_error({folder.path()}), "several"));
}

TEST(Load, NamesThePackageOfFashionMnist) {
  const TempFolder folder;
  try {
    find_fashion_mnist(folder.path());
    ADD_FAILURE() << "found in an empty folder";
  } catch (const EnvironmentError& error) {
    EXPECT_TRUE(contains(error.what(), "apt-get install dataset-fashion-mnist"));
  }
  folder.write("datasets/fashion-mnist/file", "");
  EXPECT_EQ(find_fashion_mnist("::relative:" + folder.path().string()),
            folder.path() / "datasets/fashion-mnist");
}

TEST(Load, RejectsWhatItCannotTrainOn) {
  const TempFolder folder;
  const std::string flowers = folder.write("flowers.csv", flowers_csv(10));
  const std::string pipe = folder.path() / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const std::string huge = folder.write("huge.csv", "");
  std::filesystem::resize_file(huge, kMaxFileBytes + 1);

  EXPECT_TRUE(contains(load_error({"fashion_mnist"}), "Did you mean fashion-mnist?"));
  EXPECT_TRUE(contains(load_error({"absent.csv"}), "no file or folder absent.csv"));
  EXPECT_TRUE(contains(load_error({pipe}), "not a regular file"));
  EXPECT_TRUE(contains(load_error({huge}), "limit of 1024 MiB"));
  EXPECT_TRUE(contains(load_error({.source = "spirals", .csv = {"y"}}), "for CSV files"));
  EXPECT_TRUE(contains(load_error({.source = "spirals", .task = Task::kRegression}), "Leave out --task"));
  EXPECT_TRUE(contains(load_error({.source = "friedman", .features = 4}), "--features=5 or more"));
  EXPECT_TRUE(contains(load_error({.source = "blobs", .train_size = 1e9}), "Lower --train_size"));
  EXPECT_TRUE(contains(load_error({.source = flowers, .features = 4}), "for generated sets"));
  EXPECT_TRUE(
      contains(load_error({.source = flowers, .train_size = 10, .csv = {"price"}}), "has 10 rows, too few"));
  EXPECT_TRUE(contains(load_error({.source = folder.write("one.csv", "x,y\n1,a\n2,a\n"), .csv = {"y"}}),
                       "nothing to learn"));
}

TEST(Split, IsDisjointAndKeepsValidationWhenTheTrainingSizeChanges) {
  const TempFolder folder;
  DataSpec spec{.source = folder.write("flowers.csv", flowers_csv(50)), .csv = {"species"}};
  const Split whole = load(spec).split();
  EXPECT_EQ(whole.train.size(), 40U);
  std::set<std::uint32_t> rows(whole.train.begin(), whole.train.end());
  rows.insert(whole.validation.begin(), whole.validation.end());
  EXPECT_EQ(rows.size(), 50U);

  spec.train_size = 0.5;
  EXPECT_EQ(load(spec).split().train.size(), 25U);
  EXPECT_EQ(load(spec).split().validation, whole.validation);
  spec.seed = 1;
  EXPECT_NE(load(spec).split().validation, whole.validation);
  spec.train_size = 0.75;
  spec.validation_size = 0.25;
  EXPECT_EQ(load(spec).split().validation.size(), 12U);
}

TEST(Dataset, ScalesByTrainingRowsOnlyAndOneHotEncodesCategories) {
  const std::vector<double> numbers{1e9 + 1, 0, 7, 1e9 + 5, 2, 7, 1e9 + 203, 1, 8};
  const std::vector<double> targets{10, 30, 1020};
  const Table table{.width = 3,
                    .columns = {{"time"}, {"colour", {"a", "b", "c"}}, {"constant"}},
                    .numbers = numbers,
                    .targets = targets};
  const Batch batch(Dataset(table, {{0, 1}, {2}}, ""), {0, 1, 2});
  EXPECT_EQ(batch.inputs, (std::vector<float>{-1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 100, 0, 1, 0, 1}));
  EXPECT_EQ(batch.targets, (std::vector<float>{-1, 1, 100}));
}

TEST(Generated, FollowsTheDataSeedAndHasTheSizesAskedFor) {
  for (const char* name : {"spirals", "blobs", "friedman"}) {
    DataSpec spec{.source = name, .train_size = 30, .validation_size = 7, .features = 64};
    const auto validation_targets = [&] {
      const Dataset data = load(spec);
      EXPECT_EQ(data.input_count(), 64U);
      EXPECT_EQ(data.split().train.size(), spec.train_size);
      std::vector<double> targets;
      for (const std::uint32_t row : data.split().validation) targets.push_back(data.table().targets[row]);
      return targets;
    };
    const std::vector<double> first = validation_targets();
    EXPECT_EQ(first.size(), 7U);
    spec.train_size = 60;
    EXPECT_EQ(validation_targets(), first);
    spec.seed = 1;
    EXPECT_NE(validation_targets(), first);
  }
}

}  // namespace
}  // namespace worker::test
