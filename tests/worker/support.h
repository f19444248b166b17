#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace worker::test {

using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);

testing::AssertionResult contains(const std::string& text, const std::string& part);

// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

std::string read_file(const std::filesystem::path& path);
std::string gzip(const std::string& bytes);

// A table of flowers with a column of categories, a text label and a price that follows from the rest.
std::string flowers_csv(int rows);

// A temporary folder, removed with all it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::string write(const std::string& name, const std::string& bytes) const;
  std::vector<std::filesystem::path> files_ending(const std::string& suffix) const;

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status = 0;  // Negative for a signal.
  Words lines;
  std::string errors;

  // The lines without their times.
  Words figures() const;
  double last(const std::string& metric) const;
};

// A process that starts in `folder`, with its cache in folder/cache and only the given variables besides.
// Its output goes through the smallest pipe there is, so it cannot run far ahead of the reader.
class Process {
 public:
  Process(const Words& command, const Folder& folder, const Words& variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // False at the end of the output.
  bool read_line();
  void send(int signal) const;
  Outcome finish();

 private:
  Folder scratch_;
  pid_t pid_ = -1;
  int output_ = -1;
  Words lines_;
};

Words worker_command(const Words& flags);
Outcome run_worker(const Words& flags, const Folder& folder, const Words& variables = {});

}  // namespace worker::test
