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
std::string error_message(const std::function<void()>& action);

std::string read_file(const std::filesystem::path& path);
std::string gzip(const std::string& bytes);

// A table of flowers with a column of categories, a text label and a price that follows from the rest.
std::string flowers_csv(int rows);

// A temporary folder, which the destructor removes with its contents.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string write(const std::string& name, const std::string& bytes) const;
  std::vector<std::filesystem::path> files_ending(const std::string& suffix) const;

 private:
  std::filesystem::path path_;
};

// The exit status, standard output and standard error of a finished process.
struct ProcessResult {
  int status = 0;  // Negative for a signal.
  Words lines;
  std::string errors;

  // The lines without their "seconds" field, which differs between runs.
  Words untimed_lines() const;
  // The value of a metric in the last line.
  double last(const std::string& metric) const;
};

// A process that starts in `folder`, with its cache in folder/cache and an almost empty environment.
// Its output goes through a pipe of the minimum size, so it cannot run far ahead of the reader.
class Process {
 public:
  Process(const Words& command, const TempFolder& folder, const Words& variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // False at the end of the output.
  bool read_line();
  void send(int signal) const;
  ProcessResult finish();

 private:
  TempFolder scratch_;
  pid_t pid_ = -1;
  int output_ = -1;
  Words lines_;
};

Words worker_command(const Words& flags);
ProcessResult run_worker(const Words& flags, const TempFolder& folder, const Words& variables = {});

}  // namespace worker::test
