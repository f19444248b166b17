#include "worker/data/cache.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <list>
#include <thread>

#include "worker/data/load.h"
#include "worker/support.h"

namespace worker::test {
namespace {

namespace fs = std::filesystem;

Words flower_flags() {
  return {"--data=flowers.csv", "--target=species", "--units=4", "--epochs=1"};
}

SharedBytes some_bytes() {
  return {nullptr, "0123456789"};
}

TEST(Cache, ConcurrentMissesMakeTheEntryOnce) {
  constexpr int kReaders = 6;
  const TempFolder folder;
  std::atomic<int> made = 0;
  std::latch arrived(kReaders);
  const auto make = [&] {
    arrived.wait();
    ++made;
    return some_bytes();
  };
  {
    std::list<std::jthread> readers;
    for (int i = 0; i < kReaders; ++i) {
      readers.emplace_back([&] {
        arrived.count_down();
        EXPECT_EQ(Cache(folder.path()).find_or_make("key", make).bytes, some_bytes().bytes);
      });
    }
  }
  EXPECT_EQ(made, 1);
}

TEST(Cache, ParallelTrialsAgreeAndLeaveOneFile) {
  const TempFolder folder;
  folder.write("flowers.csv", flowers_csv(600));
  folder.write("cache/sweep-data-0.table.1-2.draft", "left by a killed trial");
  std::list<Process> trials;
  for (int i = 0; i < 5; ++i) trials.emplace_back(worker_command(flower_flags()), folder);
  std::vector<ProcessResult> results;
  for (Process& trial : trials) results.push_back(trial.finish());

  const ProcessResult uncached =
      run_worker(flower_flags(), folder, {"SWEEP_CACHE_DIR=flowers.csv/impossible"});
  EXPECT_TRUE(contains(uncached.errors, "not cached"));
  ASSERT_EQ(uncached.lines.size(), 1U);
  for (const ProcessResult& result : results) {
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(result.untimed_lines(), uncached.untimed_lines());
  }
  EXPECT_EQ(folder.files_ending(".table").size(), 1U);
  EXPECT_EQ(folder.files_ending(".draft").size(), 0U);
}

TEST(Cache, NoticesARewriteOfTheSameSizeAndTime) {
  const TempFolder folder;
  const DataSpec spec{.source = folder.write("data.csv", "x,y\n1,a\n2,b\n"), .csv = {"y"}};
  const fs::file_time_type written = fs::last_write_time(spec.source);
  EXPECT_EQ(load_dataset(spec, folder.path()).table().numbers[0], 1);
  folder.write("data.csv", "x,y\n7,a\n2,b\n");
  fs::last_write_time(spec.source, written);
  EXPECT_EQ(load_dataset(spec, folder.path()).table().numbers[0], 7);
}

TEST(Cache, KeysEntriesByParsingOptionsAndKeepsNotes) {
  const TempFolder folder;
  DataSpec spec{.source = folder.write("data.csv", "Title\nx,y,z\n1,2,3\n4,5,6\n"), .csv = {"y"}};
  const auto table = [&] { return load_dataset(spec, folder.path()).table(); };
  const Words notes = table().notes;
  EXPECT_EQ(notes.size(), 2U);
  EXPECT_EQ(table().notes, notes);
  spec.task = Task::kRegression;
  EXPECT_EQ(table().targets[0], 2);
  spec.csv.target = "z";
  EXPECT_EQ(table().targets[0], 3);
  spec.csv.ignore = {"x"};
  EXPECT_EQ(table().width, 1U);
}

TEST(Cache, RebuildsADamagedFile) {
  const TempFolder folder;
  const Cache cache(folder.path());
  cache.find_or_make("key", some_bytes);
  const fs::path file = folder.files_ending(".table").at(0);
  const std::string intact = read_file(file);
  for (const std::string& damaged :
       {std::string(), intact.substr(0, intact.size() - 1), "x" + intact.substr(1)}) {
    folder.write(file.filename(), damaged);
    EXPECT_FALSE(cache.find("key"));
    EXPECT_EQ(cache.find_or_make("key", some_bytes).bytes, some_bytes().bytes);
    EXPECT_EQ(read_file(file), intact);
  }
}

TEST(Cache, EvictsTheLeastRecentlyUsedAndNothingElse) {
  for (const CacheLimits limits : {CacheLimits{.entries = 2}, CacheLimits{.bytes = 60}}) {
    const TempFolder folder;
    const std::string foreign = folder.write("my.table", "a user's file");
    const Cache cache(folder.path(), limits);
    cache.find_or_make("used", some_bytes);
    const SharedBytes held = cache.find_or_make("idle", some_bytes);
    for (const fs::path& file : folder.files_ending(".table")) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
    EXPECT_TRUE(cache.find("used"));
    cache.find_or_make("new", some_bytes);
    EXPECT_TRUE(cache.find("used") && cache.find("new") && fs::exists(foreign));
    EXPECT_FALSE(cache.find("idle"));
    EXPECT_EQ(held.bytes, some_bytes().bytes);
  }
}

TEST(Cache, LivesInTheUsersCacheFolderByDefault) {
  const TempFolder folder;
  folder.write("flowers.csv", flowers_csv(10));
  const std::string root = folder.path();
  run_worker(flower_flags(), folder, {"SWEEP_CACHE_DIR=", "HOME=" + root});
  EXPECT_TRUE(fs::exists(root + "/.cache/cleansweep"));
  run_worker(flower_flags(), folder, {"SWEEP_CACHE_DIR=", "HOME=" + root, "XDG_CACHE_HOME=" + root + "/xdg"});
  EXPECT_TRUE(fs::exists(root + "/xdg/cleansweep"));
}

}  // namespace
}  // namespace worker::test
